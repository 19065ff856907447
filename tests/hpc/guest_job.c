/* What the hosts in C ask of libmlp: train on two threads, save, load and predict. */
#include <math.h>
#include <mlp/mlp.h>
#include <stdio.h>

enum { ROWS = 1024, INPUTS = 8 };

int guest_job(void) {
  static float x[ROWS][INPUTS], y[ROWS], predicted[ROWS];
  for (int row = 0; row < ROWS; ++row) {
    for (int input = 0; input < INPUTS; ++input) x[row][input] = sinf((float)(row * (input + 1)));
    y[row] = x[row][0] - x[row][1];
  }
  mlp_dataset* dataset = NULL;
  mlp_options* options = NULL;
  mlp_model* trained = NULL;
  mlp_model* loaded = NULL;
  void* bytes = NULL;
  size_t size = 0;
  int failed =
      mlp_dataset_create(MLP_FLOAT32, ROWS, x, INPUTS, INPUTS, &dataset) ||
      mlp_dataset_set_targets(dataset, MLP_FLOAT32, y, 1, 1) || mlp_options_create(&options) ||
      mlp_options_set(options, "hidden", "128,128") || mlp_options_set(options, "batch", "128") ||
      mlp_options_set(options, "epochs", "30") || mlp_options_set(options, "threads", "2") ||
      mlp_train(dataset, options, &trained) || mlp_model_save_memory(trained, &bytes, &size) ||
      mlp_model_load_memory(bytes, size, &loaded) ||
      mlp_predict(loaded, ROWS, x[0], INPUTS, predicted, 1);
  if (failed) fprintf(stderr, "%s\n", mlp_last_error());
  for (int row = 0; row < ROWS; ++row) failed |= !(fabsf(predicted[row] - y[row]) < 0.25F);
  mlp_model_free(loaded);
  mlp_free(bytes);
  mlp_model_free(trained);
  mlp_options_free(options);
  mlp_dataset_free(dataset);
  return failed;
}
