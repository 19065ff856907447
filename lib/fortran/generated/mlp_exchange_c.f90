! Written by generate.py from the C headers. Do not edit.
module mlp_exchange_c
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function c_import(path, model) bind(c, name='mlp_import')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(inout) :: model
    end function
    integer(c_int) function c_import_as(path, task, names, flags, model) bind(c, &
        name='mlp_import_as')
      import
      character(kind=c_char), intent(in) :: path(*), task(*)
      type(c_ptr), value :: names
      integer(c_int), value :: flags
      type(c_ptr), intent(inout) :: model
    end function
    pure integer(c_int) function c_import_has_guessed_task() bind(c, &
        name='mlp_import_has_guessed_task')
      import
    end function
    pure type(c_ptr) function c_import_data_file(index) bind(c, name='mlp_import_data_file')
      import
      integer(c_int64_t), value :: index
    end function
    integer(c_int) function c_export(model, path, flags) bind(c, name='mlp_export')
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: flags
    end function
    integer(c_int) function c_export_memory(model, path, precision, flags, bytes, size) bind(c, &
        name='mlp_export_memory')
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: path(*), precision(*)
      integer(c_int), value :: flags
      type(c_ptr), intent(inout) :: bytes
      integer(c_size_t), intent(inout) :: size
    end function
    pure type(c_ptr) function c_export_summary() bind(c, name='mlp_export_summary')
      import
    end function
  end interface
end module
