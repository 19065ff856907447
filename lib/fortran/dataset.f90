! Rows to train on, evaluate or predict (dataset.h).
!
! C keeps the address of an array, but a Fortran argument may be a temporary that is gone after the
! call. So arrays are copied, except by the `view` procedures, whose arguments the compiler accepts
! only if they are contiguous and have the target attribute.
module mlp_f_dataset
  use mlp_f_support
  use mlp_f_base
  implicit none
  private
  public :: mlp_dataset_create, mlp_dataset_view, mlp_dataset_free, mlp_dataset_set_labels
  public :: mlp_dataset_set_schema, mlp_dataset_rows, mlp_dataset_columns, mlp_dataset_classes
  public :: mlp_dataset_targets, mlp_dataset_type, mlp_dataset_schema, mlp_dataset_read
  ! For dataset_reals.inc.
  public :: matrix, take_features, take_targets, take_weights

  ! A contiguous array of any mlp_type, as (columns, rows).
  type :: matrix
    type(c_ptr) :: address
    integer(c_int) :: type
    integer(i64) :: extents(2)
    logical :: copied = .true.
  end type

  interface mlp_dataset_create
    module procedure create_from_bytes
  end interface
  interface mlp_dataset_view
    module procedure view_bytes
  end interface

  procedure(release), bind(c, name='mlp_dataset_free') :: c_free
  procedure(with_array), bind(c, name='mlp_dataset_set_labels') :: c_set_labels
  procedure(with_handle), bind(c, name='mlp_dataset_set_schema') :: c_set_schema
  procedure(count_of), bind(c, name='mlp_dataset_rows') :: c_rows
  procedure(count_of), bind(c, name='mlp_dataset_columns') :: c_columns
  procedure(count_of), bind(c, name='mlp_dataset_classes') :: c_classes
  procedure(count_of), bind(c, name='mlp_dataset_targets') :: c_targets
  procedure(int_of), bind(c, name='mlp_dataset_type') :: c_type
  procedure(pointer_of), bind(c, name='mlp_dataset_schema') :: c_schema
  interface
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

  ! Copies `array` unless it is a view. If there is no memory, the call has been refused.
  logical function secured(array, status)
    type(matrix), intent(inout) :: array
    integer, intent(out), optional :: status
    integer(i64), parameter :: element_bytes(MLP_UINT8:MLP_FLOAT64) = [1, 4, 8]
    interface
      type(c_ptr) function memcpy(to, from, bytes) bind(c)
        import
        type(c_ptr), value :: to, from
        integer(c_size_t), value :: bytes
      end function
    end interface
    integer(c_size_t) :: bytes
    type(c_ptr) :: copy
    secured = .true.
    if (.not. array%copied) return
    bytes = int(product(array%extents)*element_bytes(array%type), c_size_t)
    copy = mlp_alloc(max(bytes, 1_c_size_t))
    secured = c_associated(copy)
    if (.not. secured) call refuse(MLP_ERROR_MEMORY, 'no memory to copy the array', status)
    if (secured .and. bytes > 0) copy = memcpy(copy, array%address, bytes)
    array%address = copy
  end function

  ! The same for an array with an entry for each row of `dataset`.
  logical function secured_for(dataset, name, array, status)
    type(mlp_dataset), intent(inout) :: dataset
    character(*), intent(in) :: name
    type(matrix), intent(inout) :: array
    integer, intent(out), optional :: status
    secured_for = .false.
    if (.not. c_associated(dataset%handle)) then
      call refuse(MLP_ERROR_ARGUMENT, 'the dataset has not been created', status)
    else if (.not. misfits(name, array%extents, [array%extents(1), c_rows(dataset%handle)], status)) then
      if (.not. associated(dataset%copies)) allocate (dataset%copies)
      secured_for = secured(array, status)
    end if
  end function

  ! Ends a call that gave `array` to C in place of the copy in `slot`, and frees the unused one.
  subroutine settle(code, array, slot, status)
    integer(c_int), intent(in) :: code
    type(matrix), intent(in) :: array
    type(c_ptr), intent(inout) :: slot
    integer, intent(out), optional :: status
    type(c_ptr) :: copy
    copy = merge(array%address, c_null_ptr, array%copied)
    call mlp_free(merge(slot, copy, code == MLP_OK))
    if (code == MLP_OK) slot = copy
    call finish(code, status)
  end subroutine

  subroutine take_features(x, dataset, status)
    type(matrix), value :: x
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    integer(c_int) :: code
    if (.not. secured(x, status)) return
    allocate (dataset%copies)
    code = c_create(x%type, x%extents(2), x%address, x%extents(1), x%extents(1), dataset%handle)
    call settle(code, x, dataset%copies%features, status)
    if (code /= MLP_OK) deallocate (dataset%copies)
  end subroutine

  subroutine take_targets(dataset, y, status)
    type(mlp_dataset), intent(inout) :: dataset
    type(matrix), value :: y
    integer, intent(out), optional :: status
    if (.not. secured_for(dataset, 'y', y, status)) return
    call settle(c_set_targets(dataset%handle, y%type, y%address, y%extents(1), y%extents(1)), y, &
                dataset%copies%answers, status)
  end subroutine

  subroutine take_weights(dataset, weights, status)
    type(mlp_dataset), intent(inout) :: dataset
    type(matrix), value :: weights
    integer, intent(out), optional :: status
    if (.not. secured_for(dataset, 'weights', weights, status)) return
    call settle(c_set_weights(dataset%handle, weights%type, weights%address), weights, &
                dataset%copies%weights, status)
  end subroutine

  subroutine mlp_dataset_set_labels(dataset, labels, classes, status)
    type(mlp_dataset), intent(inout) :: dataset
    integer(c_int32_t), intent(in), contiguous, target :: labels(:)
    integer, intent(in) :: classes
    integer, intent(out), optional :: status
    type(matrix) :: array
    ! To be copied, a label need only have the size of its stated type.
    array = matrix(c_loc(labels), MLP_FLOAT32, [1_i64, size(labels, kind=i64)])
    if (.not. secured_for(dataset, 'labels', array, status)) return
    call settle(c_set_labels(dataset%handle, array%address, int(classes, i64)), array, &
                dataset%copies%answers, status)
  end subroutine

  subroutine create_from_bytes(x, dataset, status)
    integer(c_int8_t), intent(in), contiguous, target :: x(:, :)
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call take_features(matrix(c_loc(x), MLP_UINT8, shape(x, i64)), dataset, status)
  end subroutine

  subroutine view_bytes(x, dataset, status)
    integer(c_int8_t), intent(in), contiguous, pointer :: x(:, :)
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call take_features(matrix(c_loc(x), MLP_UINT8, shape(x, i64), copied=.false.), dataset, status)
  end subroutine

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
    real(c_double), intent(out), contiguous, target, optional :: x(:, :), y(:, :)
    integer, intent(out), optional :: status
    integer(c_int32_t), intent(out), contiguous, target, optional :: labels(:)
    type(c_ptr) :: to(3)
    integer(i64) :: rows
    to = c_null_ptr
    rows = 0
    if (present(labels)) then
      rows = size(labels, kind=i64)
      to(3) = c_loc(labels)
    end if
    if (present(y)) then
      if (.not. present(labels)) rows = size(y, 2, i64)
      if (misfits('y', shape(y, i64), [c_targets(dataset%handle), rows], status)) return
      to(2) = c_loc(y)
    end if
    if (present(x)) then
      if (.not. (present(labels) .or. present(y))) rows = size(x, 2, i64)
      if (misfits('x', shape(x, i64), [c_columns(dataset%handle), rows], status)) return
      to(1) = c_loc(x)
    end if
    call finish(c_read(dataset%handle, int(first, i64), rows, to(1), to(2), to(3)), status)
  end subroutine
end module
