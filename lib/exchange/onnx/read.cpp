#include <sstream>
#include <unordered_set>

#include "exchange/onnx/description.hpp"
#include "exchange/onnx/onnx.hpp"
#include "exchange/onnx/tracer.hpp"

namespace mlp::exchange {
namespace {

// Makes a node with a meaning take the operands of its whole formula.
void skip_formula(OnnxNode& node) {
  std::istringstream words(node.meaning);
  if (words >> node.meaning) node.inputs.assign(std::istream_iterator<std::string>(words), {});
}

Ref explained(const OnnxNode& node, const Call& call, Tracer& tracer) {
  const Function function = Function::parse(node.meaning);
  if (function.name == "dense" || function.name == "add" || function.name == "one_hot") {
    fail(MLP_ERROR_FORMAT, "its description is damaged");
  }
  Refs operands{call.input(0)};
  while (function.name == "mean" && operands.size() < call.inputs.size()) {
    operands.push_back(call.input(operands.size()));
  }
  return tracer.apply(function, operands);
}

// The nodes that the outputs depend on, in order.
std::vector<OnnxNode> needed_nodes(OnnxGraph& graph) {
  std::unordered_set<std::string> needed;
  for (const Port& output : graph.outputs) needed.insert(output.name);
  std::vector<OnnxNode> nodes;
  std::ranges::reverse(graph.nodes);
  for (OnnxNode& node : graph.nodes) {
    needed.erase("");
    if (std::ranges::none_of(node.outputs, [&](auto& name) { return needed.contains(name); })) {
      continue;
    }
    skip_formula(node);
    needed.insert(node.inputs.begin(), node.inputs.end());
    nodes.push_back(std::move(node));
  }
  std::ranges::reverse(nodes);
  return nodes;
}

}  // namespace

Network read_onnx(const std::filesystem::path& path) {
  OnnxGraph graph = read_graph(path);
  Tracer tracer(graph.opset);
  std::unordered_map<std::string, Ref> values;
  const auto define = [&](const std::string& name, Ref value) {
    if (!values.emplace(name, value).second)
      fail(MLP_ERROR_FORMAT, "two values are named '{}'", name);
  };
  const auto find = [&](const std::string& name) {
    if (!values.contains(name)) fail(MLP_ERROR_FORMAT, "nothing before gives the value '{}'", name);
    return values.at(name);
  };
  for (auto& [name, tensor] : graph.constants) define(name, tracer.constant(std::move(tensor)));
  for (const Port& input : graph.inputs) define(input.name, tracer.input(input.name, input.shape));

  for (OnnxNode& node : needed_nodes(graph)) {
    tracer.at(node.describe(), [&] {
      Call call{node.op, {}, std::move(node.attributes), 0, std::ssize(node.outputs)};
      for (const std::string& name : node.inputs) {
        call.inputs.push_back(name.empty() ? nullptr : find(name));
      }
      if (!node.meaning.empty()) return define(node.outputs[0], explained(node, call, tracer));
      // The further outputs of other operators are of use only in training.
      for (; call.output < (node.op == "Split" ? call.outputs : 1); ++call.output) {
        define(node.outputs[call.output], tracer.run(call));
      }
    });
  }
  std::vector<std::pair<std::string, Ref>> outputs;
  for (const Port& output : graph.outputs) outputs.emplace_back(output.name, find(output.name));
  Network network = std::move(tracer).finish(outputs);
  if (!graph.description.empty()) apply_description(graph.description, network);
  network.data_files = graph.data_files;
  return network;
}

}  // namespace mlp::exchange
