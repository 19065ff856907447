#include "exchange/onnx_flow.hpp"

#include "exchange/onnx_constants.hpp"

namespace mlp::exchange {
namespace {

std::vector<UnitMap> arithmetic_maps(const Graph& graph, const Node& node, Flow& flow) {
  const bool constant_first = graph.find_constant(node, 0) != nullptr;
  const Tensor& constant = graph.constant(node, constant_first ? 0 : 1);
  if (!constant.is_real()) fail(MLP_ERROR_FORMAT, "libmlp has no integer arithmetic");
  if (constant_first && node.op == "Div") fail(MLP_ERROR_FORMAT, "libmlp has no reciprocal");
  std::vector<UnitMap> maps;
  for (const double value : flow.per_unit(constant)) {
    if (node.is({"Mul", "Div"})) {
      maps.push_back({.gain = node.op == "Mul" ? value : 1 / value});
    } else if (node.op == "Add") {
      maps.push_back({.centre = -value});
    } else {
      maps.push_back({.centre = value, .gain = constant_first ? -1.0 : 1.0});
    }
  }
  while (flow.shape.size() < constant.shape.size()) flow.shape.insert(flow.shape.begin(), 1);
  return maps;
}

std::vector<UnitMap> scaler_maps(const Node& node, const Flow& flow) {
  const std::vector<double> offset = flow.per_unit(node.attribute("offset"));
  const std::vector<double> scale = flow.per_unit(node.attribute("scale"));
  std::vector<UnitMap> maps;
  for (Index unit = 0; unit < flow.width; ++unit) maps.push_back({offset[unit], scale[unit]});
  return maps;
}

std::vector<UnitMap> normalisation_maps(const Graph& graph, const Node& node, const Flow& flow) {
  if (node.integer("training_mode", 0) != 0 || node.outputs.size() > 1) {
    fail(MLP_ERROR_FORMAT, "it uses each batch's own statistics; export the model in eval mode");
  }
  // Each list runs along axis 1.
  const auto list = [&](std::size_t input) {
    Tensor values = graph.constant(node, input);
    while (values.shape.size() + 1 < flow.shape.size()) values.shape.push_back(1);
    return flow.per_unit(values);
  };
  return batch_normalisation(list(1), list(2), list(3), list(4), node.real("epsilon", 1e-5));
}

}  // namespace

std::span<const Index> Flow::row() const {
  for (std::span<const Index> rest = shape;; rest = rest.subspan(1)) {
    if (size_of(rest) == width) return rest;
    if (rest.empty()) fail(MLP_ERROR_FORMAT, "it mixes the rows of a batch");
  }
}

std::vector<double> Flow::per_unit(const Tensor& constant) const {
  const std::vector<double> values = constant.numbers();
  if (values.size() == 1) return std::vector(width, values.front());
  return broadcast(values, constant.shape, row());
}

std::optional<std::vector<UnitMap>> unit_maps(const Graph& graph, const Node& node, Flow& flow) {
  if (node.is({"Add", "Sub", "Mul", "Div"}) &&
      (graph.find_constant(node, 0) != nullptr || graph.find_constant(node, 1) != nullptr)) {
    return arithmetic_maps(graph, node, flow);
  }
  if (graph.find_constant(node, 0) != nullptr) return {};
  if (node.op == "Scaler") return scaler_maps(node, flow);
  if (node.op == "BatchNormalization") return normalisation_maps(graph, node, flow);
  if (node.op == "Neg") return std::vector<UnitMap>(flow.width, {.gain = -1});
  if (node.reshapes()) {
    flow.shape = reshaped(graph, node, flow.shape);
  } else if (node.op == "Gather" && flow.width == 1 && graph.constant(node, 1).shape.empty()) {
    flow.require_flat();
    selected(graph, node, flow.shape);  // y[:, 0], which drops an axis of one element
    flow.shape.pop_back();
  } else if (node.op == "Cast") {
    if (!is_real(static_cast<Element>(node.integer("to", 0)))) {
      fail(MLP_ERROR_FORMAT, "libmlp cannot round values to a type other than float32 or float64");
    }
  } else if (node.op == "Dropout") {
    if (node.has_input(2) && graph.constant(node, 2).number() != 0) {
      fail(MLP_ERROR_FORMAT, "it drops units in prediction too; export the model in eval mode");
    }
  } else if (node.op != "Identity") {
    return {};
  }
  return std::vector<UnitMap>();
}

}  // namespace mlp::exchange
