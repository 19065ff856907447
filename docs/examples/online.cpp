// Learns a pendulum's acceleration while the simulation runs: one optimizer step per time step, on
// that step's states, with no dataset kept.
#include <mlp/mlp.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

void check(mlp_status status) {
  if (status == MLP_OK) return;
  std::fprintf(stderr, "%s\n", mlp_last_error());
  std::exit(1);
}

}  // namespace

int main() {
  mlp_options* options = nullptr;
  mlp_model* model = nullptr;
  mlp_trainer* trainer = nullptr;
  check(mlp_options_create(&options));
  check(mlp_options_set(options, "hidden", "16,16"));
  check(mlp_options_set(options, "activation", "tanh"));
  check(mlp_options_set_real(options, "lr", 2e-3));
  check(mlp_model_create(1, 1, options, &model));
  check(mlp_trainer_create(model, nullptr, &trainer));

  constexpr int kPendulums = 256;
  constexpr double kStep = 0.01;
  std::vector<double> angle(kPendulums), speed(kPendulums), acceleration(kPendulums);
  for (int i = 0; i < kPendulums; ++i) angle[i] = 5.0 * i / kPendulums - 2.5;
  for (int step = 0; step < 5000; ++step) {
    for (int i = 0; i < kPendulums; ++i) acceleration[i] = -std::sin(angle[i]);
    check(mlp_trainer_step_targets(trainer, MLP_FLOAT64, kPendulums, angle.data(), 1,
                                   acceleration.data(), 1, nullptr));
    for (int i = 0; i < kPendulums; ++i) {
      speed[i] += kStep * acceleration[i];
      angle[i] += kStep * speed[i];
    }
  }

  const double probe = 0.8;
  double predicted = 0;
  check(mlp_predict_f64(model, 1, &probe, 1, &predicted, 1));
  std::printf("predicted %.4f, exact %.4f\n", predicted, -std::sin(probe));

  mlp_trainer_free(trainer);
  mlp_model_free(model);
  mlp_options_free(options);
}
