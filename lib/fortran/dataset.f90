! Rows to train on, evaluate or predict (dataset.h).
module mlp_f_dataset
  use mlp_f_support
  use mlp_f_base, only: mlp_free
  use mlp_f_matrix
  implicit none
  private
  public :: mlp_dataset_create, mlp_dataset_view, mlp_dataset_free, mlp_dataset_set_labels
  public :: mlp_dataset_set_schema, mlp_dataset_rows, mlp_dataset_columns, mlp_dataset_classes
  public :: mlp_dataset_targets, mlp_dataset_type, mlp_dataset_schema, mlp_dataset_read
  public :: take_features, take_targets, take_weights  ! for dataset_reals.inc

  interface mlp_dataset_create
    module procedure create_from_bytes
  end interface
  interface mlp_dataset_view
    module procedure view_bytes
  end interface

  interface
    subroutine c_free(handle) bind(c, name='mlp_dataset_free')
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_set_labels(handle, values, count) &
      bind(c, name='mlp_dataset_set_labels')
      import
      type(c_ptr), value :: handle, values
      integer(i64), value :: count
    end function
    integer(c_int) function c_set_schema(handle, other) bind(c, name='mlp_dataset_set_schema')
      import
      type(c_ptr), value :: handle, other
    end function
    pure integer(i64) function c_rows(handle) bind(c, name='mlp_dataset_rows')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_columns(handle) bind(c, name='mlp_dataset_columns')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_classes(handle) bind(c, name='mlp_dataset_classes')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_targets(handle) bind(c, name='mlp_dataset_targets')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(c_int) function c_type(handle) bind(c, name='mlp_dataset_type')
      import
      type(c_ptr), value :: handle
    end function
    pure type(c_ptr) function c_schema(handle) bind(c, name='mlp_dataset_schema')
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_create(type, rows, x, columns, stride, dataset) &
      bind(c, name='mlp_dataset_create')
      import
      integer(c_int), value :: type
      integer(i64), value :: rows, columns, stride
      type(c_ptr), value :: x
      type(c_ptr), intent(out) :: dataset
    end function
    integer(c_int) function c_set_targets(dataset, type, y, targets, stride) &
      bind(c, name='mlp_dataset_set_targets')
      import
      type(c_ptr), value :: dataset, y
      integer(c_int), value :: type
      integer(i64), value :: targets, stride
    end function
    integer(c_int) function c_set_weights(dataset, type, weights) &
      bind(c, name='mlp_dataset_set_weights')
      import
      type(c_ptr), value :: dataset, weights
      integer(c_int), value :: type
    end function
    integer(c_int) function c_read(dataset, first, rows, x, y, labels) &
      bind(c, name='mlp_dataset_read')
      import
      type(c_ptr), value :: dataset, x, y, labels
      integer(i64), value :: first, rows
    end function
  end interface

contains

  ! Whether `array` can join `dataset`. If not, it is gone, and the call has been refused.
  logical function fits(dataset, name, array, status)
    type(mlp_dataset), intent(inout) :: dataset
    character(*), intent(in) :: name
    type(matrix), intent(in) :: array
    integer, intent(out), optional :: status
    fits = .false.
    if (.not. c_associated(dataset%handle)) then
      call refuse(MLP_ERROR_ARGUMENT, 'the dataset has not been created', status)
    else if (.not. is_unusable(array, status)) then
      fits = .not. misfits(name, array%extents, [array%extents(1), c_rows(dataset%handle)], status)
    end if
    if (.not. fits) call discard(array)
    if (fits .and. .not. associated(dataset%copies)) allocate (dataset%copies)
  end function

  ! Ends a call that gave `array` to C in place of the copy in `slot`, and frees the unused one.
  subroutine settle(code, array, slot, status)
    integer(c_int), intent(in) :: code
    type(matrix), intent(in) :: array
    type(c_ptr), intent(inout) :: slot
    integer, intent(out), optional :: status
    if (code == MLP_OK) then
      call mlp_free(slot)
      slot = merge(array%address, c_null_ptr, array%is_copy)
    else
      call discard(array)
    end if
    call finish(code, status)
  end subroutine

  subroutine take_features(x, dataset, status)
    type(matrix), intent(in) :: x
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    integer(c_int) :: code
    if (is_unusable(x, status)) return
    allocate (dataset%copies)
    code = c_create(x%type, x%extents(2), x%address, x%extents(1), x%extents(1), dataset%handle)
    call settle(code, x, dataset%copies%features, status)
    if (code /= MLP_OK) deallocate (dataset%copies)
  end subroutine

  subroutine take_targets(dataset, y, status)
    type(mlp_dataset), intent(inout) :: dataset
    type(matrix), intent(in) :: y
    integer, intent(out), optional :: status
    if (.not. fits(dataset, 'y', y, status)) return
    call settle(c_set_targets(dataset%handle, y%type, y%address, y%extents(1), y%extents(1)), y, &
                dataset%copies%answers, status)
  end subroutine

  subroutine take_weights(dataset, weights, status)
    type(mlp_dataset), intent(inout) :: dataset
    type(matrix), intent(in) :: weights
    integer, intent(out), optional :: status
    if (.not. fits(dataset, 'weights', weights, status)) return
    call settle(c_set_weights(dataset%handle, weights%type, weights%address), weights, &
                dataset%copies%weights, status)
  end subroutine

  subroutine mlp_dataset_set_labels(dataset, labels, classes, status)
    type(mlp_dataset), intent(inout) :: dataset
    integer(c_int32_t), intent(in) :: labels(:)
    integer, intent(in) :: classes
    integer, intent(out), optional :: status
    integer(c_int32_t), pointer :: copy(:)
    type(matrix) :: array
    array = room_for(MLP_FLOAT32, [1_i64, shape(labels, i64)])  ! which has the size of a label
    call c_f_pointer(array%address, copy, shape(labels, i64))
    if (c_associated(array%address)) copy = labels
    if (.not. fits(dataset, 'labels', array, status)) return
    call settle(c_set_labels(dataset%handle, array%address, int(classes, i64)), array, &
                dataset%copies%answers, status)
  end subroutine

  subroutine create_from_bytes(x, dataset, status)
    integer(c_int8_t), intent(in) :: x(:, :)
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    integer(c_int8_t), pointer :: copy(:, :)
    type(matrix) :: array
    array = room_for(MLP_UINT8, shape(x, i64))
    call c_f_pointer(array%address, copy, array%extents)
    if (c_associated(array%address)) copy = x
    call take_features(array, dataset, status)
  end subroutine

  subroutine view_bytes(x, dataset, status)
    integer(c_int8_t), intent(in), contiguous, pointer :: x(:, :)
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call take_features(viewed(x), dataset, status)
  end subroutine

  type(matrix) function viewed(x)
    integer(c_int8_t), intent(in), pointer :: x(:, :)
    viewed = matrix(c_null_ptr, MLP_UINT8, shape(x, i64), is_copy=.false.)
    if (size(x, kind=i64) > 0) call aim(viewed, is_contiguous(x), c_loc(x), &
                                        c_loc(x(ubound(x, 1), ubound(x, 2))))
  end function

  subroutine mlp_dataset_free(dataset)
    type(mlp_dataset), intent(inout) :: dataset
    call c_free(dataset%handle)
    if (associated(dataset%copies)) then
      call mlp_free(dataset%copies%features)
      call mlp_free(dataset%copies%answers)
      call mlp_free(dataset%copies%weights)
      deallocate (dataset%copies)
    end if
    dataset = mlp_dataset()
  end subroutine

  subroutine mlp_dataset_set_schema(dataset, schema, status)
    type(mlp_dataset), intent(in) :: dataset
    type(mlp_schema), intent(in) :: schema
    integer, intent(out), optional :: status
    call finish(c_set_schema(dataset%handle, schema%handle), status)
  end subroutine

  pure integer function mlp_dataset_rows(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_rows = int(c_rows(dataset%handle))
  end function

  pure integer function mlp_dataset_columns(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_columns = int(c_columns(dataset%handle))
  end function

  pure integer function mlp_dataset_classes(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_classes = int(c_classes(dataset%handle))
  end function

  pure integer function mlp_dataset_targets(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_targets = int(c_targets(dataset%handle))
  end function

  pure integer function mlp_dataset_type(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_type = int(c_type(dataset%handle))
  end function

  type(mlp_schema) function mlp_dataset_schema(dataset)
    type(mlp_dataset), intent(in) :: dataset
    mlp_dataset_schema%handle = c_schema(dataset%handle)
  end function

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
      if (misfits('x', shape(x, i64), [c_columns(dataset%handle), rows], status)) return
    end if
    if (present(y)) then
      if (misfits('y', shape(y, i64), [c_targets(dataset%handle), rows], status)) return
    end if
    call read_into(x, y, labels)
  contains
    subroutine read_into(x, y, labels)
      real(c_double), intent(out), target, optional :: x(*), y(*)
      integer(c_int32_t), intent(out), target, optional :: labels(*)
      type(c_ptr) :: to(3)
      to = c_null_ptr
      if (present(x)) to(1) = c_loc(x)
      if (present(y)) to(2) = c_loc(y)
      if (present(labels)) to(3) = c_loc(labels)
      call finish(c_read(dataset%handle, int(first, i64), rows, to(1), to(2), to(3)), status)
    end subroutine
  end subroutine
end module
