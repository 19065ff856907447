/* A host that keeps a file open through parallel HDF5 while libmlp uses its own HDF5. */
#include <hdf5.h>
#include <stdio.h>

int guest_job(void);

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  const hid_t file = H5Fcreate("parallel.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);

  int failed = guest_job();

  const hid_t group = H5Gcreate2(file, "after", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  failed |= H5Gclose(group) < 0 || H5Fclose(file) < 0 || H5Pclose(access) < 0;
  if (rank == 0) failed |= remove("parallel.h5");
  MPI_Finalize();
  return failed;
}
