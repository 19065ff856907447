! The procedures of dataset.f90 for real(wp), which reals.f90 includes once for each kind.
  private
  public :: mlp_dataset_create, mlp_dataset_view, mlp_dataset_set_targets, mlp_dataset_view_targets
  public :: mlp_dataset_set_weights

  interface mlp_dataset_create
    module procedure create
  end interface
  interface mlp_dataset_view
    module procedure view
  end interface
  interface mlp_dataset_set_targets
    module procedure set_targets, set_one_target
  end interface
  interface mlp_dataset_view_targets
    module procedure view_targets
  end interface
  interface mlp_dataset_set_weights
    module procedure set_weights
  end interface

contains

  subroutine create(x, dataset, status)
    real(wp), intent(in), contiguous, target :: x(:, :)
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call take_features(matrix(c_loc(x), element, shape(x, i64)), dataset, status)
  end subroutine

  subroutine view(x, dataset, status)
    real(wp), intent(in), contiguous, pointer :: x(:, :)
    type(mlp_dataset), intent(out) :: dataset
    integer, intent(out), optional :: status
    call take_features(matrix(c_loc(x), element, shape(x, i64), copied=.false.), dataset, status)
  end subroutine

  subroutine set_targets(dataset, y, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in), contiguous, target :: y(:, :)
    integer, intent(out), optional :: status
    call take_targets(dataset, matrix(c_loc(y), element, shape(y, i64)), status)
  end subroutine

  subroutine set_one_target(dataset, y, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in), contiguous, target :: y(:)
    integer, intent(out), optional :: status
    call take_targets(dataset, matrix(c_loc(y), element, [1_i64, shape(y, i64)]), status)
  end subroutine

  subroutine view_targets(dataset, y, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in), contiguous, pointer :: y(:, :)
    integer, intent(out), optional :: status
    call take_targets(dataset, matrix(c_loc(y), element, shape(y, i64), copied=.false.), status)
  end subroutine

  subroutine set_weights(dataset, weights, status)
    type(mlp_dataset), intent(inout) :: dataset
    real(wp), intent(in), contiguous, target :: weights(:)
    integer, intent(out), optional :: status
    call take_weights(dataset, matrix(c_loc(weights), element, [1_i64, shape(weights, i64)]), status)
  end subroutine
