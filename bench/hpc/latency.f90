! One-row prediction from Fortran against C, and from two host threads against one.
program latency
  use, intrinsic :: iso_c_binding
  use omp_lib
  use mlp
  implicit none
  interface
    subroutine predict_rows_in_c(model, rows, x, inputs, y, outputs) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int), value :: rows, inputs, outputs
      real(c_float), intent(in) :: x(*)
      real(c_float), intent(out) :: y(*)
    end subroutine
  end interface
  integer, parameter :: rows = 2048, passes = 50, rounds = 60

  print '(a16, 4a14)', 'network', 'C ns', 'Fortran ns', 'ratio', 'two threads'
  print '(a16, 28x, 2a14)', 'target', '1.10', '1.90'
  call measure('16-64-64-64-4', 16, [64, 64, 64], 4, 'tanh')
  call measure('4-10-3', 4, [10], 3, 'sigmoid')

contains

  subroutine measure(name, inputs, hidden, outputs, activation)
    character(*), intent(in) :: name, activation
    integer, intent(in) :: inputs, hidden(:), outputs
    type(mlp_options) :: options
    type(mlp_model) :: model
    real(c_double) :: best(3)
    integer :: round
    call mlp_options_create(options)
    call mlp_options_set(options, 'hidden', hidden)
    call mlp_options_set(options, 'activation', activation)
    call mlp_model_create(inputs, outputs, options, model)
    best = huge(best)
    do round = 1, rounds
      best = min(best, [nanoseconds(model, 1, in_c=.true.), nanoseconds(model, 1, in_c=.false.), &
                        nanoseconds(model, 2, in_c=.false.)])
    end do
    print '(a16, 2f14.1, 2f14.2)', name, best(1), best(2), best(2)/best(1), best(2)/best(3)
    call mlp_model_free(model)
    call mlp_options_free(options)
  end subroutine

  ! Wall time per row, while each thread predicts rows of its own.
  real(c_double) function nanoseconds(model, threads, in_c)
    type(mlp_model), intent(in) :: model
    integer, intent(in) :: threads
    logical, intent(in) :: in_c
    real(c_float), allocatable :: x(:, :), y(:, :)
    real(c_double) :: start, seconds
    integer :: pass, row
    seconds = 0
    !$omp parallel num_threads(threads) private(x, y, start, pass, row) reduction(max:seconds)
    allocate (x(mlp_model_inputs(model), rows), y(mlp_model_outputs(model), rows))
    call random_number(x)
    !$omp barrier
    start = omp_get_wtime()
    do pass = 1, passes
      if (in_c) then
        call predict_rows_in_c(model%handle, rows, x, size(x, 1), y, size(y, 1))
      else
        do row = 1, rows
          call mlp_predict(model, x(:, row), y(:, row))
        end do
      end if
    end do
    seconds = omp_get_wtime() - start
    deallocate (x, y)
    !$omp end parallel
    nanoseconds = 1e9_c_double*seconds/(threads*passes*rows)
  end function
end program
