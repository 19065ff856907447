// FANN, the usual C library for single rows.
#include <floatfann.h>

#include "workloads.hpp"

namespace mlp::bench {

void add_fann_row(const std::string& name, const Workload& workload, bool trains) {
  add(name, [=](benchmark::State& state) {
    const std::vector<unsigned> widths(workload.layers.begin(), workload.layers.end());
    const client::Owner<fann, fann_destroy> network(
        fann_create_standard_array(static_cast<unsigned>(widths.size()), widths.data()));
    const bool sigmoid = workload.settings.at("activation") == "sigmoid";
    fann_set_activation_function_hidden(network.get(),
                                        sigmoid ? FANN_SIGMOID : FANN_SIGMOID_SYMMETRIC);
    fann_set_activation_function_output(network.get(), sigmoid ? FANN_SIGMOID : FANN_LINEAR);
    // These steepnesses give the usual sigmoid and tanh, and this error function the squared error.
    fann_set_activation_steepness_hidden(network.get(), sigmoid ? 0.5F : 1.0F);
    fann_set_activation_steepness_output(network.get(), sigmoid ? 0.5F : 1.0F);
    fann_set_train_error_function(network.get(), FANN_ERRORFUNC_LINEAR);
    fann_set_learning_rate(network.get(), std::stof(workload.settings.at("lr")));

    client::SyntheticRows rows(workload.rows, widths.front(), widths.back(), false);
    const std::int64_t variety = trains ? workload.rows : 256;
    std::int64_t row = 0;
    while (state.KeepRunning()) {
      float* const x = &rows.x[row * widths.front()];
      if (trains) {
        fann_train(network.get(), x, &rows.y[row * widths.back()]);
      } else {
        benchmark::DoNotOptimize(fann_run(network.get(), x));
      }
      row = row + 1 == variety ? 0 : row + 1;
    }
    report(
        state, static_cast<double>(state.iterations()),
        trains ? client::training_flops(workload.layers) : client::forward_flops(workload.layers),
        1);
  })->UseRealTime();
}

}  // namespace mlp::bench
