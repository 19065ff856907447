! The calls of schema.h that take lists of text.
module mlp_f_schema
  use mlp_f_support
  implicit none
  private
  public :: mlp_schema_add_column, mlp_match_names

  ! C's `const char *const *`. A variable of this type needs the target attribute.
  type :: text_list
    character(kind=c_char), allocatable :: characters(:, :)
    type(c_ptr), allocatable :: starts(:)
  end type

contains

  subroutine fill(list, texts)
    type(text_list), intent(out), target :: list
    character(*), intent(in) :: texts(:)
    integer :: i
    allocate (list%characters(len(texts) + 1, size(texts)), list%starts(size(texts)))
    do i = 1, size(texts)
      list%characters(:len_trim(texts(i)) + 1, i) = transfer(c_text(texts(i)), [c_null_char])
      list%starts(i) = c_loc(list%characters(1, i))
    end do
  end subroutine

  subroutine mlp_schema_add_column(schema, name, status, categories, has_gaps)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    character(*), intent(in), optional :: categories(:)
    logical, intent(in), optional :: has_gaps
    type(text_list), target :: list
    integer(c_int) :: gaps
    call fill(list, [character ::])
    if (present(categories)) call fill(list, categories)
    gaps = 0
    if (present(has_gaps)) gaps = merge(1_c_int, 0_c_int, has_gaps)
    call finish(c_schema_add_column(schema%handle, c_text(name), list%starts, &
                                    size(list%starts, kind=i64), gaps), status)
  end subroutine

  subroutine mlp_match_names(wanted, names, indices, status)
    character(*), intent(in) :: wanted(:), names(:)
    integer, intent(out) :: indices(:)
    integer, intent(out), optional :: status
    type(text_list), target :: wanted_list, name_list
    integer(i64) :: found(size(wanted))
    if (wrong_shape('indices', shape(indices, i64), shape(wanted, i64), status)) return
    call fill(wanted_list, wanted)
    call fill(name_list, names)
    found = -1
    call finish(c_match_names(wanted_list%starts, size(wanted, kind=i64), name_list%starts, &
                        size(names, kind=i64), found), status)
    indices = int(found)
  end subroutine
end module
