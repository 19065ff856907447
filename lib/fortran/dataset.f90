! Datasets over Fortran arrays (dataset.h).
module mlp_f_dataset
  use mlp_f_support
  use mlp_f_matrix
  implicit none
  private
  public :: mlp_dataset_create, mlp_dataset_view, mlp_dataset_set_labels, mlp_dataset_free
  public :: mlp_dataset_read
  public :: mlp_dataset_read_derivatives
  public :: use_features, use_targets, use_weights, use_derivatives  ! for dataset_reals.inc

  interface mlp_dataset_create
    module procedure create_from_bytes
  end interface
  interface mlp_dataset_view
    module procedure view_bytes
  end interface

contains

  ! Whether `array` can join `dataset`. If not, it is gone, and the call has been refused.
  logical function can_add(dataset, name, array, extents, status)
    type(mlp_dataset), intent(inout) :: dataset
    character(*), intent(in) :: name
    type(matrix), intent(in) :: array
    integer(i64), intent(in) :: extents(:)  ! as the user gave it, with the rows last
    integer, intent(out), optional :: status
    can_add = .false.
    if (.not. c_associated(dataset%handle)) then
      call refuse(MLP_ERROR_ARGUMENT, 'the dataset has not been created', status)
    else if (.not. is_unusable(array, status)) then
      can_add = .not. wrong_shape(name, extents, [extents(:size(extents) - 1), &
                                                  c_dataset_rows(dataset%handle)], status)
    end if
    if (.not. can_add) call discard(array)
    if (can_add .and. .not. associated(dataset%copies)) allocate (dataset%copies)
  end function

  ! Ends a call that gave `array` to C in place of the copy in `slot`, and frees the unused one.
  subroutine replace_array(code, array, slot, status)
    integer(c_int), intent(in) :: code
    type(matrix), intent(in) :: array
    type(c_ptr), intent(inout) :: slot
    integer, intent(out), optional :: status
    if (code == MLP_OK) then
      call c_free(slot)
      slot = merge(array%address, c_null_ptr, array%is_copy)
    else
      call discard(array)
    end if
    call finish(code, status)
  end subroutine

  subroutine use_features(x, dataset, status)
    type(matrix), intent(in) :: x
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    integer(c_int) :: code
    if (is_unusable(x, status)) return
    allocate (dataset%copies)
    code = c_dataset_create(x%type, x%extents(2), x%address, x%extents(1), x%extents(1), &
                            dataset%handle)
    call replace_array(code, x, dataset%copies%features, status)
    if (code /= MLP_OK) deallocate (dataset%copies)
  end subroutine

  subroutine use_targets(dataset, y, status)
    type(mlp_dataset), intent(inout) :: dataset
    type(matrix), intent(in) :: y
    integer, intent(out), optional :: status
    if (.not. can_add(dataset, 'y', y, y%extents, status)) return
    call replace_array(c_dataset_set_targets(dataset%handle, y%type, y%address, y%extents(1), &
                                             y%extents(1)), y, dataset%copies%targets, status)
  end subroutine

  subroutine use_weights(dataset, weights, status)
    type(mlp_dataset), intent(inout) :: dataset
    type(matrix), intent(in) :: weights
    integer, intent(out), optional :: status
    if (.not. can_add(dataset, 'weights', weights, weights%extents(2:), status)) return
    call replace_array(c_dataset_set_weights(dataset%handle, weights%type, weights%address), &
                       weights, dataset%copies%weights, status)
  end subroutine

  ! `extents` are the columns, targets and rows.
  subroutine use_derivatives(dataset, derivatives, extents, status)
    type(mlp_dataset), intent(inout) :: dataset
    type(matrix), intent(in) :: derivatives
    integer(i64), intent(in) :: extents(3)
    integer, intent(out), optional :: status
    if (.not. can_add(dataset, 'derivatives', derivatives, extents, status)) return
    call replace_array(c_dataset_set_derivatives(dataset%handle, derivatives%type, &
                                                 derivatives%address, extents(2), extents(1)), &
                       derivatives, dataset%copies%derivatives, status)
  end subroutine

  subroutine mlp_dataset_set_labels(dataset, labels, classes, status)
    type(mlp_dataset), intent(inout) :: dataset
    integer(c_int32_t), intent(in) :: labels(:)
    integer, intent(in) :: classes
    integer, intent(out), optional :: status
    integer(c_int32_t), pointer :: copy(:)
    type(matrix) :: array
    array = new_copy(MLP_FLOAT32, [1_i64, shape(labels, i64)])  ! which has the size of a label
    call c_f_pointer(array%address, copy, shape(labels, i64))
    if (c_associated(array%address)) copy = labels
    if (.not. can_add(dataset, 'labels', array, shape(labels, i64), status)) return
    call replace_array(c_dataset_set_labels(dataset%handle, array%address, int(classes, i64)), &
                       array, dataset%copies%targets, status)
  end subroutine

  subroutine create_from_bytes(x, dataset, status)
    integer(c_int8_t), intent(in) :: x(:, :)
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    integer(c_int8_t), pointer :: copy(:, :)
    type(matrix) :: array
    array = new_copy(MLP_UINT8, shape(x, i64))
    call c_f_pointer(array%address, copy, array%extents)
    if (c_associated(array%address)) copy = x
    call use_features(array, dataset, status)
  end subroutine

  subroutine view_bytes(x, dataset, status)
    integer(c_int8_t), intent(in), contiguous, pointer :: x(:, :)
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call use_features(viewed(x), dataset, status)
  end subroutine

  type(matrix) function viewed(x)
    integer(c_int8_t), intent(in), pointer :: x(:, :)
    viewed = matrix(c_null_ptr, MLP_UINT8, shape(x, i64), is_copy=.false.)
    if (size(x, kind=i64) > 0) call point_view(viewed, is_contiguous(x), c_loc(x), &
                                        c_loc(x(ubound(x, 1), ubound(x, 2))))
  end function

  subroutine mlp_dataset_free(dataset)
    type(mlp_dataset), intent(inout) :: dataset
    call c_dataset_free(dataset%handle)
    if (associated(dataset%copies)) then
      call c_free(dataset%copies%features)
      call c_free(dataset%copies%targets)
      call c_free(dataset%copies%weights)
      call c_free(dataset%copies%derivatives)
      deallocate (dataset%copies)
    end if
    dataset = mlp_dataset()
  end subroutine

  subroutine mlp_dataset_read(dataset, first, x, status, y, labels)
    type(mlp_dataset), intent(in) :: dataset
    integer, intent(in) :: first
    real(c_double), intent(out), optional :: x(:, :), y(:, :)
    integer, intent(out), optional :: status
    integer(c_int32_t), intent(out), optional :: labels(:)
    integer(i64) :: rows
    rows = 0
    if (present(x)) rows = size(x, 2, i64)
    if (present(y)) rows = size(y, 2, i64)
    if (present(labels)) rows = size(labels, kind=i64)
    if (present(x)) then
      if (wrong_shape('x', shape(x, i64), [c_dataset_columns(dataset%handle), rows], status)) return
    end if
    if (present(y)) then
      if (wrong_shape('y', shape(y, i64), [c_dataset_targets(dataset%handle), rows], status)) return
    end if
    call read_into(x, y, labels)
  contains
    subroutine read_into(x, y, labels)
      real(c_double), intent(out), target, optional :: x(*), y(*)
      integer(c_int32_t), intent(out), target, optional :: labels(*)
      call finish(c_dataset_read(dataset%handle, int(first, i64), rows, or_no_doubles(x), &
                                 or_no_doubles(y), or_no_integers(labels)), status)
    end subroutine
  end subroutine

  subroutine mlp_dataset_read_derivatives(dataset, first, derivatives, status)
    type(mlp_dataset), intent(in) :: dataset
    integer, intent(in) :: first
    real(c_double), intent(out) :: derivatives(:, :, :)
    integer, intent(out), optional :: status
    integer(i64) :: extents(3)
    extents = [c_dataset_columns(dataset%handle), c_dataset_targets(dataset%handle), &
               size(derivatives, 3, i64)]
    if (wrong_shape('derivatives', shape(derivatives, i64), extents, status)) return
    call finish(c_dataset_read_derivatives(dataset%handle, int(first, i64), extents(3), &
                                           derivatives), status)
  end subroutine
end module
