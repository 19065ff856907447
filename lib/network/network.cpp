#include "network/network.hpp"

namespace mlp {
namespace {

Graph finished(Graph graph) {
  graph.finish();
  return graph;
}

Parameters constants_of(const Graph& graph, Precision precision) {
  Parameters constants(precision, graph.constant_storage_size());
  for (const Node& node : graph.nodes()) {
    if (node.kind == MLP_NODE_AFFINE)
      node.layer.write(node.scale.data(), node.shift.data(), constants);
  }
  if (!constants.all_finite())
    fail(MLP_ERROR_DATA, "a constant of the graph is too large for float32");
  return constants;
}

}  // namespace

Names names_of(Task /*tag*/) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"multiclass", "binary", "multilabel", "regression", "classification"});
  return kNames;
}

Network::Network(Graph shape, Task purpose, Precision precision)
    : graph(finished(std::move(shape))),
      task(purpose),
      parameters(precision, graph.storage_size()),
      constants(constants_of(graph, precision)),
      scaling{Scaling(inputs()), Scaling(outputs())},
      input_minimum(inputs(), std::numeric_limits<double>::infinity()),
      input_maximum(inputs(), -std::numeric_limits<double>::infinity()) {}

std::string Network::describe(mlp_side side, Index index) const {
  if (side == MLP_OUTPUTS) {
    return std::ssize(schema.targets) == outputs() ? concat("target '", schema.targets[index], "'")
                                                   : concat("target ", index);
  }
  for (Index column = 0, end = 0; column < std::ssize(schema.columns); ++column) {
    end += schema.columns[column].inputs();
    if (index < end) return schema.describe_column(column);
  }
  return schema.describe_column(index);
}

void Network::set_schema(Schema names) {
  names.check_fits(std::ssize(names.columns), outputs(), classes());
  if (const Index made = names.inputs(inputs()); made != inputs())
    fail(MLP_ERROR_ARGUMENT, "the schema's columns make ", made, " inputs, but the model has ",
         inputs());
  schema = std::move(names);
}

Parameters calibrated(const Graph& graph, Parameters parameters, double factor) {
  for (const Index member : graph.members()) {
    if (factor == 1 || graph[member].kind != MLP_NODE_DENSE) break;
    const Layer& last = graph[member].layer;
    parameters.visit([&]<class T>(std::span<T> values) {
      for (const auto part :
           {values.subspan(last.weight_offset, last.inputs * padded(last.outputs)),
            values.subspan(last.bias_offset, last.outputs)}) {
        for (T& value : part) value *= static_cast<T>(factor);
      }
    });
  }
  return parameters;
}

void Network::set_precision(Precision to) {
  Parameters converted = parameters.converted(to);
  if (!converted.all_finite()) fail(MLP_ERROR_DATA, "a weight is too large for float32");
  constants = constants_of(graph, to);
  parameters = std::move(converted);
}

}  // namespace mlp
