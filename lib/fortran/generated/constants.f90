! Written by generate.py from the C headers. Do not edit.
module mlp_f_constants
  use, intrinsic :: iso_c_binding, only: c_null_ptr, c_ptr
  implicit none
  private :: c_null_ptr, c_ptr

  integer, parameter :: MLP_OK = 0
  integer, parameter :: MLP_ERROR_ARGUMENT = 1
  integer, parameter :: MLP_ERROR_DATA = 2
  integer, parameter :: MLP_ERROR_FILE = 3
  integer, parameter :: MLP_ERROR_FORMAT = 4
  integer, parameter :: MLP_ERROR_LIMIT = 5
  integer, parameter :: MLP_ERROR_MEMORY = 6
  integer, parameter :: MLP_ERROR_DIVERGED = 7
  integer, parameter :: MLP_ERROR_GROUP = 8
  integer, parameter :: MLP_ERROR_INTERNAL = 9
  integer, parameter :: MLP_NOT_CONVERGED = 10
  integer, parameter :: MLP_STOPPED = 11
  integer, parameter :: MLP_NAN_ROWS = 12
  integer, parameter :: MLP_UINT8 = 1
  integer, parameter :: MLP_FLOAT32 = 2
  integer, parameter :: MLP_FLOAT64 = 3
  integer, parameter :: MLP_MAX_LAYERS = 1024
  integer, parameter :: MLP_MAX_NODES = 8192
  integer, parameter :: MLP_MAX_WIDTH = 16777216
  integer, parameter :: MLP_MAX_CATEGORIES = 65536
  integer, parameter :: MLP_MAX_THREADS = 1024
  integer, parameter :: MLP_MAX_ROWS = 2147483647
  integer, parameter :: MLP_MAX_PARAMETERS = 2147483647
  integer, parameter :: MLP_FILE_FORCE = 1
  integer, parameter :: MLP_FILE_ALLOW_EXTERNAL = 2
  integer, parameter :: MLP_FILE_JACOBIAN = 4
  integer, parameter :: MLP_FILE_HESSIAN = 8
  integer, parameter :: MLP_KIND_OTHER = 0
  integer, parameter :: MLP_KIND_MODEL = 1
  integer, parameter :: MLP_KIND_DATASET = 2
  integer, parameter :: MLP_KIND_PREDICTIONS = 3
  integer, parameter :: MLP_KIND_FOREIGN_HDF5 = 4
  integer, parameter :: MLP_NODE_INPUT = 0
  integer, parameter :: MLP_NODE_DENSE = 1
  integer, parameter :: MLP_NODE_ACTIVATION = 2
  integer, parameter :: MLP_NODE_ADD = 3
  integer, parameter :: MLP_NODE_MULTIPLY = 4
  integer, parameter :: MLP_NODE_AFFINE = 5
  integer, parameter :: MLP_NODE_SELECT = 6
  integer, parameter :: MLP_NODE_CONCATENATE = 7
  integer, parameter :: MLP_NODE_LAYER_NORM = 8
  integer, parameter :: MLP_NODE_MEAN = 9
  integer, parameter :: MLP_INPUTS = 0
  integer, parameter :: MLP_OUTPUTS = 1
  integer, parameter :: MLP_TRANSFORM_NONE = 0
  integer, parameter :: MLP_TRANSFORM_LOG = 1
  integer, parameter :: MLP_TRANSFORM_ASINH = 2
  integer, parameter :: MLP_TRANSFORM_POWER = 3
  integer, parameter :: MLP_OVERALL = -1
  integer, parameter :: MLP_SUM = 0
  integer, parameter :: MLP_MAX = 1
  integer, parameter :: MLP_IMPORT_PROBABILITIES = 256
  integer, parameter :: MLP_EXPORT_OFFLOAD = 512

  type :: mlp_output
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_array
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_graph
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_model
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_options
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_metrics
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: mlp_schema
    type(c_ptr) :: handle = c_null_ptr
  end type
end module
