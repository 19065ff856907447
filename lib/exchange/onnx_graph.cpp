#include "exchange/onnx_graph.hpp"

#include <algorithm>

namespace mlp::exchange {

std::vector<double> Tensor::numbers() const {
  if (!texts.empty()) fail(MLP_ERROR_FORMAT, "text stands where numbers belong");
  if (!floats.empty()) return {floats.begin(), floats.end()};
  if (!integers.empty()) return {integers.begin(), integers.end()};
  return doubles;
}

Floats Tensor::as_floats() const {
  if (!floats.empty()) return floats;
  const std::vector<double> values = numbers();
  return {values.begin(), values.end()};
}

std::vector<std::string> Tensor::as_texts() const {
  std::vector<std::string> result = texts;
  for (const Index value : integers) result.push_back(fmt::to_string(value));
  for (const float value : floats) result.push_back(fmt::to_string(value));
  for (const double value : doubles) result.push_back(fmt::to_string(value));
  return result;
}

double Tensor::number() const {
  const std::vector<double> values = numbers();
  if (values.size() != 1) fail(MLP_ERROR_FORMAT, "{} values stand for one", values.size());
  return values.front();
}

bool Node::is(std::initializer_list<std::string_view> ops) const {
  return std::ranges::find(ops, op) != ops.end();
}

bool Node::has_input(std::size_t index) const {
  return index < inputs.size() && !inputs[index].empty();
}

const std::string& Node::input(std::size_t index) const {
  if (!has_input(index)) fail(MLP_ERROR_FORMAT, "{} lacks input {}", describe(), index + 1);
  return inputs[index];
}

const Tensor& Node::attribute(std::string_view key) const {
  static const Tensor kNone;
  const auto found = attributes.find(key);
  return found == attributes.end() ? kNone : found->second;
}

double Node::real(std::string_view key, double otherwise) const {
  return attributes.contains(key) ? attribute(key).number() : otherwise;
}

Index Node::integer(std::string_view key, Index otherwise) const {
  if (!attributes.contains(key)) return otherwise;
  const std::vector<Index>& values = attribute(key).integers;
  if (values.size() != 1) fail(MLP_ERROR_FORMAT, "the attribute {} is not an integer", key);
  return values.front();
}

std::string Node::describe() const {
  return fmt::format("the {} node '{}'", op, name.empty() ? output() : name);
}

const Tensor* Graph::find_constant(const Node& node, std::size_t input) const {
  const auto found = node.has_input(input) ? constants.find(node.inputs[input]) : constants.end();
  return found == constants.end() ? nullptr : &found->second;
}

const Tensor& Graph::constant(const Node& node, std::size_t input) const {
  const Tensor* tensor = find_constant(node, input);
  if (tensor == nullptr) fail(MLP_ERROR_FORMAT, "'{}' is not a constant", node.input(input));
  return *tensor;
}

}  // namespace mlp::exchange
