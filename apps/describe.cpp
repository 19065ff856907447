#include "describe.hpp"

#include <cmath>
#include <map>

#include "console.hpp"

namespace mlp::app {

using table::Index;
using table::Names;

std::string task_of(const mlp_model* model) { return mlp_model_option(model, "task"); }

Names class_labels(const mlp_model* model) {
  Names labels = table::class_names(mlp_model_schema(model));
  for (Index at = std::ssize(labels); at < mlp_model_classes(model); ++at)
    labels.push_back(std::to_string(at));
  return labels;
}

Names output_names(const mlp_model* model) {
  Names names = table::target_names(mlp_model_schema(model));
  if (!names.empty()) return names;
  if (mlp_model_classes(model) > 0 || mlp_model_outputs(model) == 1) return {"prediction"};
  for (Index at = 1; at <= mlp_model_outputs(model); ++at)
    names.push_back(fmt::format("prediction_{}", at));
  return names;
}

bool gives_logits(const mlp_model* model) {
  const std::string_view last = mlp_model_layer_activation(model, mlp_model_layers(model) - 1);
  return task_of(model) != "regression" && last == "identity";
}

Names probability_names(const mlp_model* model) {
  Names names = task_of(model) == "multilabel" ? output_names(model) : class_labels(model);
  if (task_of(model) == "binary") names.erase(names.begin());
  for (std::string& name : names) name.insert(0, gives_logits(model) ? "logit_" : "p_");
  return names;
}

std::string describe_network(const mlp_model* model) {
  std::string widths = std::to_string(mlp_model_inputs(model));
  Names activations;
  for (Index layer = 0; layer < mlp_model_layers(model); ++layer) {
    widths += fmt::format("-{}", mlp_model_layer_outputs(model, layer));
    activations.emplace_back(mlp_model_layer_activation(model, layer));
  }
  return fmt::format("{} ({}), {}", widths, table::listed(activations),
                     table::counted(mlp_model_parameters(model), "parameter"));
}

std::string describe_run(const mlp_model* model) {
  const std::map<std::string, std::string> endings{
      {"epoch_limit", "ended by the epoch limit"},
      {"no_improvement", "ended when the loss stopped falling"},
      {"tolerance", "ended within the tolerance"},
      {"stopped", "stopped, and can be resumed"},
      {"diverged", "ended when the loss blew up"}};
  const auto ending = endings.find(mlp_model_stop_reason(model));
  return fmt::format("{}, {}", table::counted(mlp_model_epochs(model), "epoch"),
                     ending == endings.end() ? "unfinished, and can be resumed" : ending->second);
}

std::string describe_losses(double loss, double validation_loss) {
  return fmt::format("loss {:.4g}", loss) +
         (std::isnan(validation_loss) ? ""
                                      : fmt::format(", validation loss {:.4g}", validation_loss));
}

double history_at(const mlp_model* model, const char* series, std::int64_t epoch) {
  std::vector<double> values(mlp_model_epochs(model));
  if (epoch < 1 || epoch > std::ssize(values)) return NAN;
  check(mlp_model_get_history(model, series, values.data(), std::ssize(values)));
  return values[epoch - 1];
}

void show_system() {
  Grid grid{{"Version", mlp_version()}};
  for (const auto& [title, name] : {std::pair{"Kernels", "simd"},
                                    {"Threads", "threads"},
                                    {"BLAS", "blas"},
                                    {"BLAS kernels", "blas_core"},
                                    {"BLAS threading", "blas_threading"},
                                    {"Advice", "blas_advice"}}) {
    if (const std::string fact = mlp_system_info(name); !fact.empty())
      grid.push_back({title, fact});
  }
  say_grid(grid, Align::left);
}

}  // namespace mlp::app
