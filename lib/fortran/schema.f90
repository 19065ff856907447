! What the columns of a dataset or a model mean (schema.h).
module mlp_f_schema
  use mlp_f_support
  implicit none
  private
  public :: mlp_schema_create, mlp_schema_free, mlp_schema_add_column, mlp_schema_add_target
  public :: mlp_schema_add_class, mlp_schema_set_note, mlp_schema_columns, mlp_schema_column_name
  public :: mlp_schema_column_has_gaps, mlp_schema_categories, mlp_schema_category_name
  public :: mlp_schema_targets, mlp_schema_target_name, mlp_schema_classes, mlp_schema_class_name
  public :: mlp_schema_note, mlp_schema_next_note, mlp_schema_set_fill, mlp_schema_column_fill
  public :: mlp_match_names

  interface
    integer(c_int) function c_create(made) bind(c, name='mlp_schema_create')
      import
      type(c_ptr), intent(out) :: made
    end function
    subroutine c_free(handle) bind(c, name='mlp_schema_free')
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_add_target(schema, name) bind(c, name='mlp_schema_add_target')
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_add_class(schema, name) bind(c, name='mlp_schema_add_class')
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_set_note(handle, first, second) bind(c, name='mlp_schema_set_note')
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: first(*), second(*)
    end function
    pure integer(i64) function c_columns(handle) bind(c, name='mlp_schema_columns')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_targets(handle) bind(c, name='mlp_schema_targets')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_classes(handle) bind(c, name='mlp_schema_classes')
      import
      type(c_ptr), value :: handle
    end function
    pure integer(i64) function c_categories(handle, index) bind(c, name='mlp_schema_categories')
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    pure type(c_ptr) function c_column_name(handle, index) bind(c, name='mlp_schema_column_name')
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    pure type(c_ptr) function c_target_name(handle, index) bind(c, name='mlp_schema_target_name')
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    pure type(c_ptr) function c_class_name(handle, index) bind(c, name='mlp_schema_class_name')
      import
      type(c_ptr), value :: handle
      integer(i64), value :: index
    end function
    pure type(c_ptr) function c_note(handle, name) bind(c, name='mlp_schema_note')
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
    end function
    pure type(c_ptr) function c_next_note(handle, name) bind(c, name='mlp_schema_next_note')
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_add_column(schema, name, category_names, categories, has_gaps) &
      bind(c, name='mlp_schema_add_column')
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(in) :: category_names(*)
      integer(i64), value :: categories
      integer(c_int), value :: has_gaps
    end function
    pure integer(c_int) function c_has_gaps(schema, column) &
      bind(c, name='mlp_schema_column_has_gaps')
      import
      type(c_ptr), value :: schema
      integer(i64), value :: column
    end function
    integer(c_int) function c_set_fill(schema, column, value) bind(c, name='mlp_schema_set_fill')
      import
      type(c_ptr), value :: schema
      integer(i64), value :: column
      real(c_double), value :: value
    end function
    pure real(c_double) function c_fill(schema, column) bind(c, name='mlp_schema_column_fill')
      import
      type(c_ptr), value :: schema
      integer(i64), value :: column
    end function
    pure type(c_ptr) function c_category(schema, column, category) &
      bind(c, name='mlp_schema_category_name')
      import
      type(c_ptr), value :: schema
      integer(i64), value :: column, category
    end function
    integer(c_int) function c_match(wanted, wanted_count, names, name_count, indices) &
      bind(c, name='mlp_match_names')
      import
      type(c_ptr), intent(in) :: wanted(*), names(*)
      integer(i64), value :: wanted_count, name_count
      integer(i64), intent(out) :: indices(*)
    end function
  end interface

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

  subroutine mlp_schema_create(schema, status)
    type(mlp_schema), intent(out) :: schema
    integer, intent(out), optional :: status
    call finish(c_create(schema%handle), status)
  end subroutine

  subroutine mlp_schema_free(schema)
    type(mlp_schema), intent(inout) :: schema
    call c_free(schema%handle)
    schema = mlp_schema()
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
    call finish(c_add_column(schema%handle, c_text(name), list%starts, size(list%starts, kind=i64), &
                             gaps), status)
  end subroutine

  subroutine mlp_schema_add_target(schema, name, status)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    call finish(c_add_target(schema%handle, c_text(name)), status)
  end subroutine

  subroutine mlp_schema_add_class(schema, name, status)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    call finish(c_add_class(schema%handle, c_text(name)), status)
  end subroutine

  subroutine mlp_schema_set_note(schema, key, text, status)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: key, text
    integer, intent(out), optional :: status
    call finish(c_set_note(schema%handle, c_text(key), c_text(text)), status)
  end subroutine

  pure integer function mlp_schema_columns(schema)
    type(mlp_schema), intent(in) :: schema
    mlp_schema_columns = int(c_columns(schema%handle))
  end function

  pure integer function mlp_schema_targets(schema)
    type(mlp_schema), intent(in) :: schema
    mlp_schema_targets = int(c_targets(schema%handle))
  end function

  pure integer function mlp_schema_classes(schema)
    type(mlp_schema), intent(in) :: schema
    mlp_schema_classes = int(c_classes(schema%handle))
  end function

  pure integer function mlp_schema_categories(schema, column)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    mlp_schema_categories = int(c_categories(schema%handle, int(column, i64)))
  end function

  function mlp_schema_column_name(schema, column) result(text)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    character(text_length(c_column_name(schema%handle, int(column, i64)))) :: text
    call copy_text(c_column_name(schema%handle, int(column, i64)), text)
  end function

  function mlp_schema_target_name(schema, target) result(text)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: target
    character(text_length(c_target_name(schema%handle, int(target, i64)))) :: text
    call copy_text(c_target_name(schema%handle, int(target, i64)), text)
  end function

  function mlp_schema_class_name(schema, class) result(text)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: class
    character(text_length(c_class_name(schema%handle, int(class, i64)))) :: text
    call copy_text(c_class_name(schema%handle, int(class, i64)), text)
  end function

  function mlp_schema_note(schema, key) result(text)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: key
    character(text_length(c_note(schema%handle, c_text(key)))) :: text
    call copy_text(c_note(schema%handle, c_text(key)), text)
  end function

  function mlp_schema_next_note(schema, key) result(text)
    type(mlp_schema), intent(in) :: schema
    character(*), intent(in) :: key
    character(text_length(c_next_note(schema%handle, c_text(key)))) :: text
    call copy_text(c_next_note(schema%handle, c_text(key)), text)
  end function

  pure logical function mlp_schema_column_has_gaps(schema, column)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    mlp_schema_column_has_gaps = c_has_gaps(schema%handle, int(column, i64)) > 0
  end function

  subroutine mlp_schema_set_fill(schema, column, value, status)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: status
    call finish(c_set_fill(schema%handle, int(column, i64), value), status)
  end subroutine

  pure real(c_double) function mlp_schema_column_fill(schema, column)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column
    mlp_schema_column_fill = c_fill(schema%handle, int(column, i64))
  end function

  function mlp_schema_category_name(schema, column, category) result(text)
    type(mlp_schema), intent(in) :: schema
    integer, intent(in) :: column, category
    character(text_length(c_category(schema%handle, int(column, i64), int(category, i64)))) :: text
    call copy_text(c_category(schema%handle, int(column, i64), int(category, i64)), text)
  end function

  subroutine mlp_match_names(wanted, names, indices, status)
    character(*), intent(in) :: wanted(:), names(:)
    integer, intent(out) :: indices(:)
    integer, intent(out), optional :: status
    type(text_list), target :: wanted_list, name_list
    integer(i64) :: found(size(wanted))
    if (misfits('indices', shape(indices, i64), shape(wanted, i64), status)) return
    call fill(wanted_list, wanted)
    call fill(name_list, names)
    found = -1
    call finish(c_match(wanted_list%starts, size(wanted, kind=i64), name_list%starts, &
                        size(names, kind=i64), found), status)
    indices = int(found)
  end subroutine
end module
