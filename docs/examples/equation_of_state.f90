! An equation of state over twenty decades, as a hydrodynamics code uses it: the code knows density
! and energy, and finds the temperature by Newton's method. The network trains on the raw columns in
! float32, and then works in float64, without which the residual would stall near 1e-6.
program equation_of_state
  use, intrinsic :: iso_fortran_env, only: real64
  use mlp
  implicit none
  integer, parameter :: dp = real64, samples = 8000, densities = 100, starts = 100
  ! The columns of x are density (g/cm^3) and temperature (K); those of y are pressure and energy.
  real(dp), parameter :: lowest(2) = [1e-10_dp, 1e3_dp], highest(2) = [1.0_dp, 1e9_dp]
  real(dp), allocatable :: x(:, :), y(:, :)
  type(mlp_dataset) :: dataset
  type(mlp_options) :: options
  type(mlp_model) :: model
  real(dp) :: state(2), start(2), values(2), density, mismatch
  integer :: seeds, i, j, tried, converged

  call random_seed(size=seeds)
  call random_seed(put=[(i, i=1, seeds)])
  allocate (x(2, samples), y(2, samples))
  do i = 1, samples
    x(:, i) = random_state()
    y(:, i) = hydrogen(x(1, i), x(2, i))
  end do
  call mlp_dataset_create(x, dataset)
  call mlp_dataset_set_targets(dataset, y)
  call mlp_options_create(options)
  call mlp_options_set(options, 'scale', 'log')
  call mlp_options_set(options, 'target_scale', 'log')
  call mlp_options_set(options, 'hidden', [32, 32, 32])
  call mlp_options_set(options, 'activation', 'tanh')
  call mlp_options_set(options, 'epochs', 300)
  call mlp_options_set(options, 'schedule', 'cosine')
  call mlp_options_set(options, 'weight_decay', 0)
  call mlp_options_set(options, 'validation', 0)
  call mlp_train(dataset, options, model)
  call mlp_model_set_precision(model, 'float64')

  tried = 0
  converged = 0
  mismatch = 0
  do i = 1, densities
    state = random_state()
    density = state(1)
    mismatch = max(mismatch, jacobian_error(state))
    if (.not. is_monotonic(density)) cycle
    do j = 1, starts
      state = random_state()
      start = random_state()
      call mlp_predict(model, [density, state(2)], values)
      tried = tried + 1
      if (inverts(density, values(2), start(2))) converged = converged + 1
    end do
  end do
  state = [1e-6_dp, 1e5_dp]
  call mlp_predict(model, state, values)
  print '(a, 2es11.3)', 'pressure and energy:', values, 'from the physics:   ', &
  hydrogen(state(1), state(2))
  print '(2(i0, a))', converged, ' of ', tried, ' starts converged to 1e-10'
  print '(a, es8.1)', 'central differences match the Jacobian to', mismatch
  if (converged < tried .or. tried < densities*starts/2 .or. mismatch > 1e-7_dp) error stop 1
  if (any(abs(values/hydrogen(state(1), state(2)) - 1) > 0.1_dp)) error stop 1

  call mlp_model_free(model)
  call mlp_options_free(options)
  call mlp_dataset_free(dataset)
  deallocate (x, y)

contains

  function random_state() result(point)
    real(dp) :: point(2)
    call random_number(point)
    point = lowest*(highest/lowest)**point
  end function

  ! Pressure and energy per gram of hydrogen with radiation, in cgs units. The ionised fraction f
  ! follows from Saha's equation, f**2/(1 - f) = s.
  pure function hydrogen(rho, t) result(pressure_and_energy)
    real(dp), intent(in) :: rho, t
    real(dp) :: pressure_and_energy(2)
    real(dp), parameter :: pi = acos(-1.0_dp), boltzmann = 1.380649e-16_dp, planck = 6.62607e-27_dp
    real(dp), parameter :: electron = 9.10938e-28_dp, atom = 1.6735e-24_dp
    real(dp), parameter :: ionisation = 2.1787e-11_dp, radiation_constant = 7.5657e-15_dp
    real(dp) :: n, kt, s, f, gas, radiation
    n = rho/atom
    kt = boltzmann*t
    s = (2*pi*electron*kt/planck**2)**1.5_dp*exp(-ionisation/kt)/n
    f = 2/(1 + sqrt(1 + 4/s))
    gas = (1 + f)*n*kt
    radiation = radiation_constant*t**4
    pressure_and_energy = [gas + radiation/3, (1.5_dp*gas + f*n*ionisation + radiation)/rho]
  end function

  ! Whether the model's energy rises with the temperature throughout.
  logical function is_monotonic(rho)
    real(dp), intent(in) :: rho
    integer, parameter :: points = 500
    real(dp) :: line(2, 0:points), jacobian(2, 2, 0:points)
    integer :: k
    line(1, :) = rho
    line(2, :) = lowest(2)*(highest(2)/lowest(2))**([(k, k=0, points)]/real(points, dp))
    call mlp_jacobian(model, line, jacobian)
    is_monotonic = all(jacobian(2, 2, :) > 0)
  end function

  ! Newton's method on log(energy) against log(t). A step that would not lower the residual is halved.
  logical function inverts(rho, energy, guess)
    real(dp), intent(in) :: rho, energy, guess
    real(dp) :: t, trial, step, residual, best, predicted(2), jacobian(2, 2)
    integer :: evaluation
    t = guess
    step = 0
    best = huge(best)
    do evaluation = 1, 100
      trial = min(max(t*exp(step), lowest(2)), highest(2))
      call mlp_jacobian(model, [rho, trial], jacobian, y=predicted)
      residual = log(predicted(2)/energy)
      inverts = abs(residual) < 1e-10_dp
      if (inverts) return
      if (abs(residual) < best) then
        t = trial
        best = abs(residual)
        step = min(max(-residual*predicted(2)/(t*jacobian(2, 2)), -5.0_dp), 5.0_dp)
      else
        step = step/2
      end if
    end do
  end function

  ! The largest error of d log(y) / d log(x), whose entries are of order 1.
  real(dp) function jacobian_error(point)
    real(dp), intent(in) :: point(2)
    real(dp), parameter :: h = 1e-5_dp
    real(dp) :: jacobian(2, 2), centre(2), above(2), below(2), shift(2)
    integer :: k
    call mlp_jacobian(model, point, jacobian, y=centre)
    jacobian_error = 0
    do k = 1, 2
      shift = 0
      shift(k) = h*point(k)
      call mlp_predict(model, point + shift, above)
      call mlp_predict(model, point - shift, below)
      jacobian_error = max(jacobian_error, &
                           maxval(abs((above - below)/(2*h) - jacobian(k, :)*point(k))/centre))
    end do
  end function
end program
