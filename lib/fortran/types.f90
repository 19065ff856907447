! The constants of the C headers, and one type for each kind of handle.
module mlp_f_types
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int8_t, c_int64_t, c_null_ptr, c_ptr
  implicit none
  private :: c_double, c_int, c_int8_t, c_int64_t, c_null_ptr, c_ptr

  integer, parameter :: MLP_OK = 0, MLP_ERROR_ARGUMENT = 1, MLP_ERROR_DATA = 2, MLP_ERROR_FILE = 3
  integer, parameter :: MLP_ERROR_FORMAT = 4, MLP_ERROR_LIMIT = 5, MLP_ERROR_MEMORY = 6
  integer, parameter :: MLP_ERROR_DIVERGED = 7, MLP_ERROR_GROUP = 8, MLP_ERROR_INTERNAL = 9
  integer, parameter :: MLP_NOT_CONVERGED = 10, MLP_STOPPED = 11, MLP_NAN_ROWS = 12
  integer, parameter :: MLP_UINT8 = 1, MLP_FLOAT32 = 2, MLP_FLOAT64 = 3
  integer, parameter :: MLP_MAX_LAYERS = 1024, MLP_MAX_WIDTH = 16777216, MLP_MAX_THREADS = 1024
  integer, parameter :: MLP_MAX_CATEGORIES = 65536
  integer, parameter :: MLP_MAX_ROWS = 2147483647, MLP_MAX_PARAMETERS = 2147483647
  integer, parameter :: MLP_INPUTS = 0, MLP_OUTPUTS = 1
  integer, parameter :: MLP_OVERALL = -1
  integer, parameter :: MLP_SUM = 0, MLP_MAX = 1
  integer, parameter :: MLP_FILE_FORCE = 1, MLP_FILE_ALLOW_EXTERNAL = 2
  integer, parameter :: MLP_KIND_OTHER = 0, MLP_KIND_MODEL = 1, MLP_KIND_DATASET = 2
  integer, parameter :: MLP_KIND_PREDICTIONS = 3, MLP_KIND_FOREIGN_HDF5 = 4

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
  end interface

  ! `handle` is the C pointer, for programs in both languages. Other components are the module's.
  ! They sit behind pointers because C holds their addresses, and a handle may be assigned or moved.
  type :: mlp_options
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_schema
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_model
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_metrics
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_output
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_array
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_archive
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int8_t), pointer :: bytes(:) => null()
  end type

  type :: dataset_copies
    type(c_ptr) :: features = c_null_ptr, answers = c_null_ptr, weights = c_null_ptr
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
