! Derivatives by the inputs for real(wp), which reals.f90 includes once for each kind.
! Each comes for one sample, and for many with the sample as the last dimension.
  private
  public :: mlp_jacobian, mlp_vjp, mlp_jvp, mlp_hessian, mlp_hvp

  interface mlp_jacobian
    module procedure jacobian_one, jacobian_many
  end interface
  interface mlp_vjp
    module procedure vjp_one, vjp_many
  end interface
  interface mlp_jvp
    module procedure jvp_one, jvp_many
  end interface
  interface mlp_hessian
    module procedure hessian_one, hessian_many
  end interface
  interface mlp_hvp
    module procedure hvp_one, hvp_many
  end interface

  integer, parameter :: jacobians = 1, vjps = 2, jvps = 3, hessians = 4, hvps = 5
  type :: sizes
    integer(i64) :: inputs, outputs, rows
  end type

contains

  subroutine jacobian_one(model, x, jacobian, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:)
    real(wp), intent(out) :: jacobian(:, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:)
    type(sizes) :: n
    n = sizes(size(x, 1, i64), size(jacobian, 2, i64), 1)
    if (wrong_shape('jacobian', shape(jacobian, i64), [n%inputs, n%outputs], status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [n%outputs], status)) return
    end if
    call finish(differentiate(jacobians, model, n, x, jacobian, y), status)
  end subroutine

  subroutine jacobian_many(model, x, jacobian, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :)
    real(wp), intent(out) :: jacobian(:, :, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:, :)
    type(sizes) :: n
    n = sizes(size(x, 1, i64), size(jacobian, 2, i64), size(x, 2, i64))
    if (wrong_shape('jacobian', shape(jacobian, i64), [n%inputs, n%outputs, n%rows], status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [n%outputs, n%rows], status)) return
    end if
    call finish(differentiate(jacobians, model, n, x, jacobian, y), status)
  end subroutine

  subroutine vjp_one(model, x, v, result, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:), v(:)
    real(wp), intent(out) :: result(:)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:)
    type(sizes) :: n
    n = sizes(size(x, 1, i64), size(v, 1, i64), 1)
    if (wrong_shape('result', shape(result, i64), [n%inputs], status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [n%outputs], status)) return
    end if
    call finish(differentiate(vjps, model, n, x, result, y, v=v), status)
  end subroutine

  subroutine vjp_many(model, x, v, result, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :), v(:, :)
    real(wp), intent(out) :: result(:, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:, :)
    type(sizes) :: n
    n = sizes(size(x, 1, i64), size(v, 1, i64), size(x, 2, i64))
    if (wrong_shape('v', shape(v, i64), [n%outputs, n%rows], status)) return
    if (wrong_shape('result', shape(result, i64), [n%inputs, n%rows], status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [n%outputs, n%rows], status)) return
    end if
    call finish(differentiate(vjps, model, n, x, result, y, v=v), status)
  end subroutine

  subroutine jvp_one(model, x, v, result, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:), v(:)
    real(wp), intent(out) :: result(:)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:)
    type(sizes) :: n
    n = sizes(size(x, 1, i64), size(result, 1, i64), 1)
    if (wrong_shape('v', shape(v, i64), [n%inputs], status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [n%outputs], status)) return
    end if
    call finish(differentiate(jvps, model, n, x, result, y, v=v), status)
  end subroutine

  subroutine jvp_many(model, x, v, result, status, y)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :), v(:, :)
    real(wp), intent(out) :: result(:, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:, :)
    type(sizes) :: n
    n = sizes(size(x, 1, i64), size(result, 1, i64), size(x, 2, i64))
    if (wrong_shape('v', shape(v, i64), [n%inputs, n%rows], status)) return
    if (wrong_shape('result', shape(result, i64), [n%outputs, n%rows], status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [n%outputs, n%rows], status)) return
    end if
    call finish(differentiate(jvps, model, n, x, result, y, v=v), status)
  end subroutine

  subroutine hessian_one(model, x, hessian, status, y, jacobian)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:)
    real(wp), intent(out) :: hessian(:, :, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:), jacobian(:, :)
    type(sizes) :: n
    n = sizes(size(x, 1, i64), size(hessian, 3, i64), 1)
    if (wrong_shape('hessian', shape(hessian, i64), [n%inputs, n%inputs, n%outputs], status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [n%outputs], status)) return
    end if
    if (present(jacobian)) then
      if (wrong_shape('jacobian', shape(jacobian, i64), [n%inputs, n%outputs], status)) return
    end if
    call finish(differentiate(hessians, model, n, x, hessian, y, jacobian), status)
  end subroutine

  subroutine hessian_many(model, x, hessian, status, y, jacobian)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :)
    real(wp), intent(out) :: hessian(:, :, :, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:, :), jacobian(:, :, :)
    type(sizes) :: n
    n = sizes(size(x, 1, i64), size(hessian, 3, i64), size(x, 2, i64))
    if (wrong_shape('hessian', shape(hessian, i64), [n%inputs, n%inputs, n%outputs, n%rows], &
                    status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [n%outputs, n%rows], status)) return
    end if
    if (present(jacobian)) then
      if (wrong_shape('jacobian', shape(jacobian, i64), [n%inputs, n%outputs, n%rows], status)) return
    end if
    call finish(differentiate(hessians, model, n, x, hessian, y, jacobian), status)
  end subroutine

  subroutine hvp_one(model, x, v, result, status, y, jacobian)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:), v(:)
    real(wp), intent(out) :: result(:, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:), jacobian(:, :)
    type(sizes) :: n
    n = sizes(size(x, 1, i64), size(result, 2, i64), 1)
    if (wrong_shape('v', shape(v, i64), [n%inputs], status)) return
    if (wrong_shape('result', shape(result, i64), [n%inputs, n%outputs], status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [n%outputs], status)) return
    end if
    if (present(jacobian)) then
      if (wrong_shape('jacobian', shape(jacobian, i64), [n%inputs, n%outputs], status)) return
    end if
    call finish(differentiate(hvps, model, n, x, result, y, jacobian, v), status)
  end subroutine

  subroutine hvp_many(model, x, v, result, status, y, jacobian)
    type(mlp_model), intent(in) :: model
    real(wp), intent(in) :: x(:, :), v(:, :)
    real(wp), intent(out) :: result(:, :, :)
    integer, intent(out), optional :: status
    real(wp), intent(out), optional :: y(:, :), jacobian(:, :, :)
    type(sizes) :: n
    n = sizes(size(x, 1, i64), size(result, 2, i64), size(x, 2, i64))
    if (wrong_shape('v', shape(v, i64), [n%inputs, n%rows], status)) return
    if (wrong_shape('result', shape(result, i64), [n%inputs, n%outputs, n%rows], status)) return
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [n%outputs, n%rows], status)) return
    end if
    if (present(jacobian)) then
      if (wrong_shape('jacobian', shape(jacobian, i64), [n%inputs, n%outputs, n%rows], status)) return
    end if
    call finish(differentiate(hvps, model, n, x, result, y, jacobian, v), status)
  end subroutine

  ! On packed arrays.
  integer(c_int) function differentiate(wanted, model, n, x, result, y, jacobian, v) result(code)
    integer, intent(in) :: wanted
    type(mlp_model), intent(in) :: model
    type(sizes), intent(in) :: n
    real(wp), intent(in), target :: x(*)
    real(wp), intent(out), target :: result(*)
    real(wp), intent(out), target, optional :: y(*), jacobian(*)
    real(wp), intent(in), target, optional :: v(*)
    type(c_ptr) :: to_y, to_jacobian
    to_y = c_null_ptr
    to_jacobian = c_null_ptr
    if (present(y)) to_y = c_loc(y)
    if (present(jacobian)) to_jacobian = c_loc(jacobian)
    select case (wanted)
    case (jacobians)
      code = c_jacobian_wp(model%handle, n%rows, c_loc(x), n%inputs, to_y, n%outputs, c_loc(result))
    case (vjps)
      code = c_vjp_wp(model%handle, n%rows, c_loc(x), n%inputs, c_loc(v), to_y, n%outputs, &
                      c_loc(result))
    case (jvps)
      code = c_jvp_wp(model%handle, n%rows, c_loc(x), n%inputs, c_loc(v), to_y, n%outputs, &
                      c_loc(result))
    case (hessians)
      code = c_hessian_wp(model%handle, n%rows, c_loc(x), n%inputs, to_y, n%outputs, to_jacobian, &
                          c_loc(result))
    case default
      code = c_hvp_wp(model%handle, n%rows, c_loc(x), n%inputs, c_loc(v), to_y, n%outputs, &
                      to_jacobian, c_loc(result))
    end select
  end function
