! The callbacks, and the handles that hold more than a C pointer. The others are generated.
module mlp_f_types
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int8_t, c_int64_t, c_null_ptr, c_ptr
  use mlp_f_constants
  implicit none
  private :: c_double, c_int, c_int8_t, c_int64_t, c_null_ptr, c_ptr

  abstract interface
    ! Each returns true to stop the run.
    logical function mlp_epoch_callback(epoch, loss, validation_loss)
      import
      integer, intent(in) :: epoch
      real(c_double), intent(in) :: loss, validation_loss
    end function
    logical function mlp_progress_callback(epoch, fraction, loss)
      import
      integer, intent(in) :: epoch
      real(c_double), intent(in) :: fraction, loss
    end function
    ! As in C.
    integer(c_int) function mlp_reduce_callback(user, values, count, type, reduction) bind(c)
      import
      type(c_ptr), value :: user, values
      integer(c_int64_t), value :: count
      integer(c_int), value :: type, reduction
    end function
    integer(c_int) function mlp_phase_callback(context) bind(c)
      import
      type(c_ptr), value :: context
    end function
  end interface

  ! `handle` is the C pointer, for programs in both languages. Other components are the module's.
  ! They sit behind pointers because C holds their addresses, and a handle may be assigned or moved.
  type :: mlp_archive
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int8_t), pointer :: bytes(:) => null()
  end type

  type :: dataset_copies
    type(c_ptr) :: features = c_null_ptr, targets = c_null_ptr, weights = c_null_ptr
    type(c_ptr) :: derivatives = c_null_ptr
  end type
  type :: mlp_dataset
    type(c_ptr) :: handle = c_null_ptr
    type(dataset_copies), pointer :: copies => null()
  end type

  type :: trainer_callbacks
    procedure(mlp_epoch_callback), pointer, nopass :: on_epoch => null()
    procedure(mlp_progress_callback), pointer, nopass :: on_progress => null()
  end type
  type :: mlp_trainer
    type(c_ptr) :: handle = c_null_ptr
    type(trainer_callbacks), pointer :: callbacks => null()
  end type
end module
