#include "describe.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace mlp::app {

using table::Index;
using table::Names;

namespace {

// By mlp_node_kind.
constexpr std::array kNodeNames{"input",  "dense",  "activation",  "add",        "multiply",
                                "affine", "select", "concatenate", "layer_norm", "mean"};

std::vector<Index> sources_of(const mlp_graph* graph, Index node) {
  std::vector<Index> sources(mlp_graph_node_sources(graph, node));
  for (Index at = 0; Index & source : sources) source = mlp_graph_node_source(graph, node, at++);
  return sources;
}

// The network of the nodes from `first` to `last`: the whole graph, or a member of an ensemble.
std::string describe_layers(const mlp_graph* graph, Index first, Index last) {
  Names widths;
  Names activations;
  std::array<Index, kNodeNames.size()> counts{};
  std::vector<Index> depths(last + 1);  // the most dense layers on a path to each node
  for (Index node = first; node <= last; ++node) {
    const int kind = mlp_graph_node_kind(graph, node);
    ++counts[kind];
    for (const Index source : sources_of(graph, node))
      depths[node] = std::max(depths[node], depths[source] + (kind == MLP_NODE_DENSE ? 1 : 0));
    if (kind == MLP_NODE_DENSE) widths.push_back(std::to_string(mlp_graph_node_width(graph, node)));
    if (kind == MLP_NODE_DENSE || kind == MLP_NODE_ACTIVATION)
      activations.emplace_back(mlp_graph_node_activation(graph, node));
  }
  std::string text = std::to_string(mlp_graph_node_width(graph, 0));
  if (depths[last] == counts[MLP_NODE_DENSE]) {
    for (const std::string& width : widths) text += "-" + width;
  } else {
    text += fmt::format(" to {} through branches with {}", mlp_graph_node_width(graph, last),
                        table::counted(counts[MLP_NODE_DENSE], "layer"));
  }
  Names joins;
  for (const auto& [kind, noun] : {std::pair{MLP_NODE_ADD, "skip connection"},
                                   {MLP_NODE_MULTIPLY, "product"},
                                   {MLP_NODE_CONCATENATE, "concatenation"},
                                   {MLP_NODE_LAYER_NORM, "layer norm"}}) {
    if (counts[kind] > 0) joins.push_back(table::counted(counts[kind], noun));
  }
  return fmt::format("{} ({}){}{}", text, table::listed(activations), joins.empty() ? "" : ", ",
                     table::listed(joins));
}

std::string describe_members(const mlp_graph* graph, Index mean) {
  Names kinds;
  Index first = 1;
  for (const Index last : sources_of(graph, mean)) {
    const std::string kind = describe_layers(graph, first, last);
    if (std::ranges::find(kinds, kind) == kinds.end()) kinds.push_back(kind);
    first = last + 1;
  }
  return fmt::format("an ensemble of {}, {} {}{}", mlp_graph_node_sources(graph, mean),
                     kinds.size() == 1 ? "each" : "the first", kinds.front(),
                     mean + 1 < mlp_graph_nodes(graph)
                         ? fmt::format(", then {}", mlp_graph_node_activation(graph, mean + 1))
                         : "");
}

}  // namespace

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
  const mlp_graph* const graph = mlp_model_graph(model);
  const std::string_view last = mlp_graph_node_activation(graph, mlp_graph_nodes(graph) - 1);
  return task_of(model) != "regression" && last == "identity";
}

Names probability_names(const mlp_model* model) {
  Names names = task_of(model) == "multilabel" ? output_names(model) : class_labels(model);
  if (task_of(model) == "binary") names.erase(names.begin());
  const char* const prefix = gives_logits(model) ? "logit_" : "p_";
  for (std::string& name : names) name.insert(0, prefix);
  return names;
}

Names input_names(const mlp_model* model) {
  const mlp_schema* const schema = mlp_model_schema(model);
  const bool has_columns = mlp_schema_columns(schema) > 0;
  Names names;
  for (Index column = 0; std::ssize(names) < mlp_model_inputs(model); ++column) {
    std::string name = has_columns ? mlp_schema_column_name(schema, column) : "";
    if (name.empty()) name = fmt::format("x{}", column + 1);
    const Names categories = has_columns ? table::category_names(schema, column) : Names();
    if (categories.empty()) names.push_back(name);
    for (const std::string& category : categories)
      names.push_back(fmt::format("{}={}", name, category));
  }
  return names;
}

std::string describe_network(const mlp_model* model) {
  const mlp_graph* const graph = mlp_model_graph(model);
  const Index last = mlp_graph_nodes(graph) - 1;
  // Only an activation can follow an ensemble's mean.
  const Index mean = mlp_graph_node_kind(graph, last) == MLP_NODE_MEAN ? last : last - 1;
  const std::string precision = mlp_model_option(model, "precision");
  return fmt::format("{}, {}{}",
                     mlp_graph_node_kind(graph, mean) == MLP_NODE_MEAN
                         ? describe_members(graph, mean)
                         : describe_layers(graph, 1, last),
                     table::counted(mlp_model_parameters(model), "parameter"),
                     precision == "float32" ? "" : " in " + precision);
}

Grid describe_nodes(const mlp_model* model) {
  const mlp_graph* const graph = mlp_model_graph(model);
  if (mlp_graph_nodes(graph) == mlp_model_layers(model) + 1) return {};
  Grid grid{{"Node", "Kind", "Takes", "Activation", "Width"}};
  for (Index node = 0; node < mlp_graph_nodes(graph); ++node) {
    Names sources;
    for (const Index source : sources_of(graph, node)) sources.push_back(std::to_string(source));
    const std::string activation = mlp_graph_node_activation(graph, node);
    grid.push_back({std::to_string(node), kNodeNames[mlp_graph_node_kind(graph, node)],
                    table::listed(sources), activation == "identity" ? "" : activation,
                    std::to_string(mlp_graph_node_width(graph, node))});
  }
  return grid;
}

std::string describe_transforms(const mlp_model* model) {
  std::map<std::string, Names> columns;
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    const Names names = side == MLP_INPUTS ? input_names(model) : output_names(model);
    for (Index column = 0; column < std::ssize(names); ++column) {
      mlp_transform kind{};
      double power = 0, centre = 0, width = 0;
      check(mlp_model_get_transform(model, side, column, &kind, &power, &centre, &width));
      if (kind == MLP_TRANSFORM_NONE) continue;
      const char* const plain = kind == MLP_TRANSFORM_LOG ? "log" : "asinh";
      columns[kind == MLP_TRANSFORM_POWER ? fmt::format("power:{:.6g}", power) : plain].push_back(
          names[column]);
    }
  }
  std::string text;
  for (const auto& [transform, names] : columns)
    text += fmt::format("{}{} of {}", text.empty() ? "" : "; ", transform, table::listed(names));
  return text;
}

std::string describe_run(const mlp_model* model) {
  const std::map<std::string, std::string> endings{
      {"epoch_limit", "ended by the epoch limit"},
      {"no_improvement", "ended when the loss stopped falling"},
      {"tolerance", "ended within the tolerance"},
      {"precision_limit",
       "ended short of a minimum, where float32 ran out of digits; --precision float64 goes on"},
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
