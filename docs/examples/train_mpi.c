/* Each rank samples y = sin(3 a) b in its own strip of the domain; all train one model. */
#include <math.h>
#include <mlp/mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 2000 };

/* With mlp_mpi_agree, a failure of one rank takes all ranks down this path. */
static void check(mlp_status status) {
  if (mlp_mpi_agree(MPI_COMM_WORLD, status) == MLP_OK) return;
  fprintf(stderr, "%s\n", mlp_last_error());
  MPI_Finalize();
  exit(1);
}

int main(int argc, char** argv) {
  int provided, rank, ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  static double x[ROWS][2], y[ROWS];
  for (int i = 0; i < ROWS; ++i) {
    x[i][0] = (rank + (double)rand() / RAND_MAX) / ranks;
    x[i][1] = (double)rand() / RAND_MAX;
    y[i] = sin(3 * x[i][0]) * x[i][1];
  }

  mlp_dataset* share;
  mlp_options* options;
  mlp_model* model;
  check(mlp_dataset_create(MLP_FLOAT64, ROWS, x, 2, 2, &share));
  check(mlp_dataset_set_targets(share, MLP_FLOAT64, y, 1, 1));
  check(mlp_options_create(&options));
  check(mlp_options_set(options, "hidden", "32,32"));
  check(mlp_options_set(options, "activation", "tanh"));
  check(mlp_mpi_train(MPI_COMM_WORLD, share, options, &model));
  check(mlp_mpi_model_save(MPI_COMM_WORLD, model, "wave.h5"));

  const double point[2] = {0.8, 0.75}; /* outside rank 0's strip */
  double predicted;
  check(mlp_predict_f64(model, 1, point, 2, &predicted, 1));
  if (rank == 0) printf("predicted %.4f, exact %.4f\n", predicted, sin(3 * point[0]) * point[1]);

  mlp_model_free(model);
  mlp_options_free(options);
  mlp_dataset_free(share);
  MPI_Finalize();
  return 0;
}
