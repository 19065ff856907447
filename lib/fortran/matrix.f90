! An array of any element type, as a dataset keeps it.
!
! C keeps the address of an array, but a Fortran argument may be a temporary that is gone after the
! call. So arrays are copied, except by the `view` procedures. Their argument is a contiguous pointer,
! to which the compiler lets only a lasting array be passed.
module mlp_f_matrix
  use mlp_f_support
  implicit none
  private
  public :: matrix, new_copy, point_view, is_unusable, discard

  integer(i64), parameter :: element_bytes(MLP_UINT8:MLP_FLOAT64) = [1, 4, 8]

  type :: matrix
    type(c_ptr) :: address = c_null_ptr  ! null for a copy without memory, or a view with gaps
    integer(c_int) :: type
    integer(i64) :: extents(2)  ! columns and rows
    logical :: is_copy
  end type

contains

  ! A copy that the caller has yet to fill.
  type(matrix) function new_copy(type, extents)
    integer(c_int), intent(in) :: type
    integer(i64), intent(in) :: extents(2)
    new_copy = matrix(c_alloc(int(max(1_i64, product(extents)*element_bytes(type)), c_size_t)), &
                      type, extents, is_copy=.true.)
  end function

  ! Points a view at an array without gaps, given the addresses of its first and last elements.
  ! gfortran 12 lets a strided `associate` name pass as contiguous, and is_contiguous misses the gaps
  ! in a component of an array of structures.
  subroutine point_view(view, seems_contiguous, first, last)
    type(matrix), intent(inout) :: view
    logical, intent(in) :: seems_contiguous
    type(c_ptr), intent(in) :: first, last
    integer(c_intptr_t) :: span
    span = transfer(last, span) - transfer(first, span)
    if (seems_contiguous .and. span == (product(view%extents) - 1)*element_bytes(view%type)) then
      view%address = first
    end if
  end subroutine

  ! If so, the call has been refused and must return.
  logical function is_unusable(array, status)
    type(matrix), intent(in) :: array
    integer, intent(out), optional :: status
    is_unusable = .not. c_associated(array%address) .and. product(array%extents) > 0
    if (is_unusable .and. array%is_copy) then
      call refuse(MLP_ERROR_MEMORY, 'no memory to copy the array', status)
    else if (is_unusable) then
      call refuse(MLP_ERROR_ARGUMENT, 'an array with gaps cannot be viewed, only copied', status)
    end if
  end function

  subroutine discard(array)
    type(matrix), intent(in) :: array
    if (array%is_copy) call c_free(array%address)
  end subroutine
end module
