/* The loop of latency.f90, in C. */
#include <mlp/mlp.h>

void predict_rows_in_c(const mlp_model* model, int rows, const float* x, int inputs, float* y,
                       int outputs) {
  for (int row = 0; row < rows; ++row) {
    mlp_predict(model, 1, x + row * inputs, inputs, y + row * outputs, outputs);
  }
}
