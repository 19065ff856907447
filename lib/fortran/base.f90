! Errors, aligned memory and facts about the build (base.h).
module mlp_f_base
  use mlp_f_support
  implicit none
  private
  public :: mlp_last_error, mlp_set_error, mlp_alloc, mlp_free
  public :: mlp_version, mlp_system_info, mlp_measure_peak

  interface
    type(c_ptr) function mlp_alloc(bytes) bind(c)
      import
      integer(c_size_t), value :: bytes
    end function
    subroutine mlp_free(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
    pure type(c_ptr) function c_version() bind(c, name='mlp_version')
      import
    end function
    pure type(c_ptr) function c_system_info(name) bind(c, name='mlp_system_info')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_measure_peak(threads, gflops) bind(c, name='mlp_measure_peak')
      import
      integer(c_int), value :: threads
      real(c_double), intent(out) :: gflops
    end function
  end interface

contains

  function mlp_last_error() result(text)
    character(text_length(c_last_error())) :: text
    call copy_text(c_last_error(), text)
  end function

  integer function mlp_set_error(status, message)
    integer, intent(in) :: status
    character(*), intent(in) :: message
    mlp_set_error = c_set_error(int(status, c_int), c_text(message))
  end function

  function mlp_version() result(text)
    character(text_length(c_version())) :: text
    call copy_text(c_version(), text)
  end function

  function mlp_system_info(name) result(text)
    character(*), intent(in) :: name
    character(text_length(c_system_info(c_text(name)))) :: text
    call copy_text(c_system_info(c_text(name)), text)
  end function

  subroutine mlp_measure_peak(gflops, status, threads)
    real(c_double), intent(out) :: gflops
    integer, intent(out), optional :: status
    integer, intent(in), optional :: threads
    call finish(c_measure_peak(or_zero(threads), gflops), status)
  end subroutine
end module
