/* Fits y = sin(3 a) b, saves the model, and predicts with it. */
#include <math.h>
#include <mlp/mlp.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 4000 };

static void check(mlp_status status) {
  if (status == MLP_OK) return;
  fprintf(stderr, "%s\n", mlp_last_error());
  exit(1);
}

int main(void) {
  static double x[ROWS][2], y[ROWS];
  for (int i = 0; i < ROWS; ++i) {
    x[i][0] = (double)rand() / RAND_MAX;
    x[i][1] = (double)rand() / RAND_MAX;
    y[i] = sin(3 * x[i][0]) * x[i][1];
  }

  mlp_dataset* dataset;
  mlp_options* options;
  mlp_model* model;
  check(mlp_dataset_create(MLP_FLOAT64, ROWS, x, 2, 2, &dataset));
  check(mlp_dataset_set_targets(dataset, MLP_FLOAT64, y, 1, 1));
  check(mlp_options_create(&options));
  check(mlp_options_set(options, "hidden", "32,32"));
  check(mlp_options_set(options, "activation", "tanh"));
  check(mlp_train(dataset, options, &model));
  check(mlp_model_save(model, "wave.h5"));

  const double point[2] = {0.4, 0.75};
  double predicted;
  check(mlp_predict_f64(model, 1, point, 2, &predicted, 1));
  printf("predicted %.4f, exact %.4f\n", predicted, sin(3 * point[0]) * point[1]);

  mlp_model_free(model);
  mlp_options_free(options);
  mlp_dataset_free(dataset);
  return 0;
}
