! Must not compile, unless the macro ARRAY is `lasting`.
program dangling_view
  use mlp
  implicit none
  real, target :: lasting(4, 4)
  real :: plain(4, 4)
  type(mlp_dataset) :: dataset
  call mlp_dataset_view(ARRAY, dataset)
end program
