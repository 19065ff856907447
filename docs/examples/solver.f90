! Heat conduction in a rod, with a source that costs a quadrature in every cell. The solver trains a
! surrogate of that term, calls it from its OpenMP loop, and compares the two solutions.
program solver
  use, intrinsic :: iso_fortran_env, only: real64
  use mlp
  implicit none
  integer, parameter :: cells = 100, samples = 4000
  real(real64) :: x(2, samples), y(samples)
  type(mlp_dataset) :: dataset
  type(mlp_options) :: options
  type(mlp_model) :: model
  integer :: i

  call random_number(x)  ! x(:, i) is a temperature and a position
  do i = 1, samples
    y(i) = source(x(1, i), x(2, i))
  end do
  call mlp_dataset_create(x, dataset)
  call mlp_dataset_set_targets(dataset, y)
  call mlp_options_create(options)
  call mlp_options_set(options, 'hidden', [32, 32])
  call mlp_options_set(options, 'activation', 'tanh')
  call mlp_train(dataset, options, model)

  print '(2(a, f6.4))', 'predicted ', hottest(surrogate=.true.), ', exact ', hottest(surrogate=.false.)

  call mlp_model_free(model)
  call mlp_options_free(options)
  call mlp_dataset_free(dataset)

contains

  pure real(real64) function source(temperature, position)
    real(real64), intent(in) :: temperature, position
    integer, parameter :: bands = 200
    integer :: band
    source = 0
    do band = 1, bands
      source = source + 4*exp(-(temperature + position**2)*(band - 0.5_real64)/bands)/bands
    end do
  end function

  real(real64) function hottest(surrogate)
    logical, intent(in) :: surrogate
    real(real64), parameter :: dx = 1.0_real64/cells, dt = 0.4_real64*dx**2
    real(real64) :: t(0:cells), next(0:cells), heating(1)
    integer :: step, cell
    t = 0
    next = 0
    do step = 1, 2000
      !$omp parallel do private(heating)
      do cell = 1, cells - 1
        if (surrogate) then
          call mlp_predict(model, [t(cell), cell*dx], heating)
        else
          heating = source(t(cell), cell*dx)
        end if
        next(cell) = t(cell) + dt*((t(cell - 1) - 2*t(cell) + t(cell + 1))/dx**2 + heating(1))
      end do
      t = next
    end do
    hottest = maxval(t)
  end function
end program
