! The procedures of dataset.f90 for real(wp), which reals.f90 includes once for each kind.
  private
  public :: mlp_dataset_create, mlp_dataset_view, mlp_dataset_set_targets, mlp_dataset_view_targets
  public :: mlp_dataset_set_weights, mlp_dataset_set_derivatives, mlp_dataset_view_derivatives

  interface mlp_dataset_create
    module procedure create
  end interface
  interface mlp_dataset_view
    module procedure view
  end interface
  interface mlp_dataset_set_targets
    module procedure set_targets, set_one_target
  end interface
  interface mlp_dataset_view_targets
    module procedure view_targets
  end interface
  interface mlp_dataset_set_weights
    module procedure set_weights
  end interface
  interface mlp_dataset_set_derivatives
    module procedure set_derivatives, set_gradients
  end interface
  interface mlp_dataset_view_derivatives
    module procedure view_derivatives
  end interface

contains

  subroutine create(x, dataset, status)
    real(wp), intent(in) :: x(:, :)
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call use_features(copied(x), dataset, status)
  end subroutine

  subroutine view(x, dataset, status)
    real(wp), intent(in), contiguous, pointer :: x(:, :)
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call use_features(viewed(x), dataset, status)
  end subroutine

  subroutine set_targets(dataset, y, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in) :: y(:, :)
    integer, intent(out), optional :: status
    call use_targets(dataset, copied(y), status)
  end subroutine

  subroutine set_one_target(dataset, y, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in) :: y(:)
    integer, intent(out), optional :: status
    call use_targets(dataset, copied(reshape(y, [1, size(y)])), status)
  end subroutine

  subroutine view_targets(dataset, y, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in), contiguous, pointer :: y(:, :)
    integer, intent(out), optional :: status
    call use_targets(dataset, viewed(y), status)
  end subroutine

  subroutine set_weights(dataset, weights, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in) :: weights(:)
    integer, intent(out), optional :: status
    call use_weights(dataset, copied(reshape(weights, [1, size(weights)])), status)
  end subroutine

  subroutine set_derivatives(dataset, derivatives, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in) :: derivatives(:, :, :)
    integer, intent(out), optional :: status
    real(wp), pointer :: copy(:, :, :)
    type(matrix) :: array
    integer(i64) :: extents(3)
    extents = shape(derivatives, i64)
    array = new_copy(element, [extents(1)*extents(2), extents(3)])
    call c_f_pointer(array%address, copy, extents)
    if (c_associated(array%address)) copy = derivatives
    call use_derivatives(dataset, array, extents, status)
  end subroutine

  ! The derivatives of a single target.
  subroutine set_gradients(dataset, derivatives, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in) :: derivatives(:, :)
    integer, intent(out), optional :: status
    call use_derivatives(dataset, copied(derivatives), &
                         [size(derivatives, 1, i64), 1_i64, size(derivatives, 2, i64)], status)
  end subroutine

  subroutine view_derivatives(dataset, derivatives, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in), contiguous, pointer :: derivatives(:, :, :)
    integer, intent(out), optional :: status
    type(matrix) :: array
    integer(i64) :: extents(3), last(3)
    extents = shape(derivatives, i64)
    last = ubound(derivatives, kind=i64)
    array = matrix(c_null_ptr, element, [extents(1)*extents(2), extents(3)], is_copy=.false.)
    if (all(extents > 0)) call point_view(array, is_contiguous(derivatives), c_loc(derivatives), &
                                          c_loc(derivatives(last(1), last(2), last(3))))
    call use_derivatives(dataset, array, extents, status)
  end subroutine

  type(matrix) function copied(x)
    real(wp), intent(in) :: x(:, :)
    real(wp), pointer :: copy(:, :)
    copied = new_copy(element, shape(x, i64))
    call c_f_pointer(copied%address, copy, copied%extents)
    if (c_associated(copied%address)) copy = x
  end function

  type(matrix) function viewed(x)
    real(wp), intent(in), pointer :: x(:, :)
    viewed = matrix(c_null_ptr, element, shape(x, i64), is_copy=.false.)
    if (size(x, kind=i64) > 0) call point_view(viewed, is_contiguous(x), c_loc(x), &
                                        c_loc(x(ubound(x, 1), ubound(x, 2))))
  end function
