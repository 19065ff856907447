// What skip connections, float64 and derivatives cost beside the plain case.
#include "workloads.hpp"

namespace mlp::bench {
namespace {

using RowCall = mlp_status (*)(const mlp_model*, const double* x, std::int64_t inputs,
                               std::int64_t outputs, double* room);

// A solver's call for one row, in double precision.
void add_row_call(const std::string& name, const Workload& workload, RowCall call) {
  add(name, [=](benchmark::State& state) {
    const client::Model model = workload.model();
    const std::int64_t inputs = workload.layers.front();
    const std::int64_t outputs = workload.layers.back();
    const std::vector<float> rows = workload.features(256);
    const std::vector<double> x(rows.begin(), rows.end());
    std::vector<double> room(outputs * (1 + inputs + inputs * inputs) + inputs, 1);
    for (std::int64_t row = 0; state.KeepRunning(); row = (row + 1) % 256)
      check(call(model.get(), &x[row * inputs], inputs, outputs, room.data()));
  })->UseRealTime();
}

}  // namespace

void add_networks() {
  Workload deep = headline_workloads().at("surrogate");
  deep.layers = {16, 64, 64, 64, 64, 64, 4};
  for (const int threads : thread_counts()) {
    for (const char* residual : {"0", "2"})
      add_training(fmt::format("residual/{}/threads:{}", residual, threads), deep,
                   {{"residual", residual}}, threads);
    for (const char* name : {"surrogate", "wide"}) {
      add_training(fmt::format("float64/{}/threads:{}", name, threads),
                   headline_workloads().at(name), {{"precision", "float64"}}, threads);
    }
  }

  const std::map<std::string, Workload> networks{
      {"9-48-48-3", {{9, 48, 48, 3}, {{"loss", "mse"}, {"activation", "silu"}}, 256}},
      {"2-12-12-1/float64",
       {{2, 12, 12, 1}, {{"loss", "mse"}, {"activation", "tanh"}, {"precision", "float64"}}, 256}}};
  for (const auto& [name, workload] : networks) {
    add_row_call("row/" + name + "/value", workload,
                 [](auto model, auto x, auto inputs, auto outputs, auto room) {
                   return mlp_predict_f64(model, 1, x, inputs, room, outputs);
                 });
    add_row_call("row/" + name + "/gradient", workload,
                 [](auto model, auto x, auto inputs, auto outputs, auto room) {
                   return mlp_vjp_f64(model, 1, x, inputs, room, room + outputs, outputs,
                                      room + 2 * outputs);
                 });
    add_row_call("row/" + name + "/hessian", workload,
                 [](auto model, auto x, auto inputs, auto outputs, auto room) {
                   return mlp_hessian_f64(model, 1, x, inputs, room, outputs, room + outputs,
                                          room + outputs * (1 + inputs));
                 });
  }
}

}  // namespace mlp::bench
