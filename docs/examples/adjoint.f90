! A closure trained through a solver's adjoint. Heat flows in a rod whose conductivity k(T) is
! unknown, and only the final temperatures are measured. A network stands for k, and the adjoint of
! the time steps tells it how the error at the end depends on each of its predictions.
program adjoint
  use, intrinsic :: iso_fortran_env, only: real64
  use mlp
  implicit none
  integer, parameter :: dp = real64, faces = 16, steps = 60, iterations = 400
  real(dp), parameter :: ratio = 0.45_dp  ! dt/dx**2, which is stable for any k up to 1
  real(dp) :: t(0:faces, 0:steps), measured(0:faces), probes(1, 9), k(9), error
  type(mlp_options) :: options
  type(mlp_model) :: model
  type(mlp_trainer) :: trainer
  integer :: iteration, i

  call solve(use_network=.false.)
  measured = t(:, steps)

  call mlp_options_create(options)
  call mlp_options_set(options, 'hidden', [16])
  call mlp_options_set(options, 'activation', 'tanh')
  call mlp_options_set(options, 'output_activation', 'sigmoid')  ! keeps k between 0 and 1
  call mlp_options_set(options, 'optimizer', 'adam')
  call mlp_options_set(options, 'beta2', 0.99)
  call mlp_options_set(options, 'precision', 'float64')
  call mlp_model_create(1, 1, options, model)
  call mlp_model_set_scaling(model, MLP_INPUTS, [0.5_dp], [0.3_dp])
  call mlp_trainer_create(model, trainer=trainer)

  do iteration = 1, iterations
    call solve(use_network=.true.)
    call solve_adjoint()
    call mlp_trainer_set_option(trainer, 'lr', 0.05_dp*(1 - (iteration - 1.0_dp)/iterations))
    call mlp_trainer_apply_gradient(trainer)
  end do

  probes(1, :) = [(0.1_dp*i, i=1, 9)]
  call mlp_predict(model, probes, k)
  print '(a, 9f7.3)', 'T        ', probes, 'learned k', k, 'true k   ', conductivity(probes)
  error = maxval(abs(k - conductivity(probes(1, :))))
  call mlp_trainer_free(trainer)
  call mlp_model_free(model)
  call mlp_options_free(options)
  if (error > 0.02_dp) error stop 1

contains

  elemental real(dp) function conductivity(temperature)
    real(dp), intent(in) :: temperature
    conductivity = 0.2_dp + 0.6_dp*temperature**2
  end function

  ! The temperature between each two points, as the network's inputs.
  function at_faces(step) result(x)
    integer, intent(in) :: step
    real(dp) :: x(1, faces)
    x(1, :) = (t(1:, step) + t(:faces - 1, step))/2
  end function

  ! The rod starts cold, and its left end is held hot.
  subroutine solve(use_network)
    logical, intent(in) :: use_network
    real(dp) :: face_k(1, faces), flux(faces)
    integer :: step
    t = 0
    t(0, :) = 1
    do step = 0, steps - 1
      if (use_network) then
        call mlp_predict(model, at_faces(step), face_k)
      else
        face_k = conductivity(at_faces(step))
      end if
      flux = face_k(1, :)*(t(1:, step) - t(:faces - 1, step))
      t(1:faces - 1, step + 1) = t(1:faces - 1, step) + ratio*(flux(2:) - flux(:faces - 1))
    end do
  end subroutine

  ! Runs the steps backwards for the loss L = sum((t(:, steps) - measured)**2)/2. Each variable
  ! d_name holds dL/d name.
  subroutine solve_adjoint()
    real(dp) :: d_t(0:faces), d_flux(faces), d_k(1, faces), d_x(1, faces), face_k(1, faces)
    integer :: step
    d_t = t(:, steps) - measured
    do step = steps - 1, 0, -1
      d_t([0, faces]) = 0  ! the ends are fixed
      d_flux = ratio*(d_t(:faces - 1) - d_t(1:))
      d_k(1, :) = d_flux*(t(1:, step) - t(:faces - 1, step))
      call mlp_trainer_accumulate(trainer, at_faces(step), d_k)  ! on to the weights
      call mlp_vjp(model, at_faces(step), d_k, d_x, y=face_k)    ! and on to the temperatures
      d_t(1:) = d_t(1:) + d_flux*face_k(1, :) + d_x(1, :)/2
      d_t(:faces - 1) = d_t(:faces - 1) - d_flux*face_k(1, :) + d_x(1, :)/2
    end do
  end subroutine
end program
