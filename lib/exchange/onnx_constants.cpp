#include "exchange/onnx_constants.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace mlp::exchange {
namespace {

// Older operator sets hold in an attribute what newer ones take as an input.
const std::vector<Index>& argument(const Graph& graph, const Node& node, std::size_t input,
                                   std::string_view attribute) {
  return (node.has_input(input) ? graph.constant(node, input) : node.attribute(attribute)).integers;
}

Index clamped(Index position, Index extent) {
  return std::clamp<Index>(position < 0 ? position + extent : position, 0, extent);
}

Tensor integer_list(const std::vector<Index>& values) {
  return {.shape = {std::ssize(values)}, .integers = values};
}

Tensor arithmetic(const Graph& graph, const Node& node) {
  const Tensor& first = graph.constant(node, 0);
  const Tensor& second = node.has_input(1) ? graph.constant(node, 1) : first;
  const bool first_rules = std::pair(size_of(first.shape), first.shape.size()) >=
                           std::pair(size_of(second.shape), second.shape.size());
  Tensor result{.shape = first_rules ? first.shape : second.shape};
  const std::vector<double> left = broadcast(first.numbers(), first.shape, result.shape);
  const std::vector<double> right = broadcast(second.numbers(), second.shape, result.shape);
  using Rule = double (*)(double, double);
  static const std::map<std::string_view, Rule> kRules{
      {"Add", [](double a, double b) { return a + b; }},
      {"Sub", [](double a, double b) { return a - b; }},
      {"Mul", [](double a, double b) { return a * b; }},
      {"Div", [](double a, double b) { return a / b; }},
      {"Max", [](double a, double b) { return std::max(a, b); }},
      {"Neg", [](double a, double /*b*/) { return -a; }},
      {"Sqrt", [](double a, double /*b*/) { return std::sqrt(a); }},
      {"Reciprocal", [](double a, double /*b*/) { return 1 / a; }}};
  const Rule rule = kRules.at(node.op);
  for (std::size_t index = 0; index < left.size(); ++index) {
    const double value = rule(left[index], right[index]);
    if (first.is_real()) {
      result.doubles.push_back(value);
    } else if (std::abs(value) < 0x1p53) {
      result.integers.push_back(static_cast<Index>(value));
    } else {
      fail(MLP_ERROR_FORMAT, "its integer result is out of range");
    }
  }
  return result;
}

Tensor cast(const Tensor& tensor, const Node& node) {
  constexpr Index kInt32 = 6;
  const Index to = node.integer("to", 0);
  if (static_cast<Element>(to) == Element::float32) {
    return {.shape = tensor.shape, .floats = tensor.as_floats()};
  }
  if (static_cast<Element>(to) == Element::float64) {
    return {.shape = tensor.shape, .doubles = tensor.numbers()};
  }
  if (tensor.is_real() || (static_cast<Element>(to) != Element::int64 && to != kInt32)) {
    fail(MLP_ERROR_FORMAT, "libmlp cannot round values to another type");
  }
  return tensor;
}

// Gather, Slice and Concat, as they are used on shapes.
Tensor list_operation(const Graph& graph, const Node& node) {
  std::vector<Index> list;
  for (std::size_t input = 0; input < (node.op == "Concat" ? node.inputs.size() : 1); ++input) {
    const Tensor& part = graph.constant(node, input);
    if (part.shape != Shape{std::ssize(part.integers)} || list.size() > kMaxRank) {
      fail(MLP_ERROR_FORMAT, "libmlp cannot cut or join weights");
    }
    list.insert(list.end(), part.integers.begin(), part.integers.end());
  }
  if (node.op == "Concat") return integer_list(list);
  std::vector<Index> values = selected(graph, node, {std::ssize(list)});
  for (Index& value : values) value = list[value];
  Tensor result = integer_list(values);
  if (node.op == "Gather") result.shape = graph.constant(node, 1).shape;
  return result;
}

}  // namespace

Shape reshaped(const Graph& graph, const Node& node, Shape shape) {
  const Index size = size_of(shape);
  const Index rank = std::ssize(shape);
  if (node.op == "Reshape") {
    Shape target = argument(graph, node, 1, "shape");
    for (std::size_t axis = 0; axis < std::min(target.size(), shape.size()); ++axis) {
      if (target[axis] == 0) target[axis] = shape[axis];
    }
    shape = target;
  } else if (node.op == "Flatten") {
    const Index axis = clamped(node.integer("axis", 1), rank);
    shape = {size_of(std::span(shape).first(axis)), size_of(std::span(shape).subspan(axis))};
  } else {
    const std::vector<Index>& given = argument(graph, node, 1, "axes");
    const bool inserts = node.op == "Unsqueeze";
    std::set<Index> axes;
    for (const Index axis : given)
      axes.insert(axis_index(axis, rank + inserts * std::ssize(given)));
    if (inserts) {
      for (const Index axis : axes) {
        shape.insert(shape.begin() + std::min(axis, std::ssize(shape)), 1);
      }
    } else if (axes.empty()) {
      std::erase(shape, 1);
    } else {
      std::for_each(axes.rbegin(), axes.rend(),
                    [&](Index axis) { shape.erase(shape.begin() + axis); });
    }
  }
  return completed(shape, size);
}

std::vector<Index> selected(const Graph& graph, const Node& node, const Shape& shape) {
  const Index rank = std::ssize(shape);
  const auto require_last = [&](Index axis) {
    if (axis_index(axis, rank) == rank - 1) return;
    fail(MLP_ERROR_FORMAT, "libmlp can select columns only");
  };
  std::vector<Index> indices;
  if (node.op != "Slice") {
    require_last(node.op == "Gather" ? node.integer("axis", 0) : -1);
    for (const Index index : graph.constant(node, 1).integers) {
      if (index < -shape.back() || index >= shape.back()) {
        fail(MLP_ERROR_FORMAT, "there is no element {} among {}", index, shape.back());
      }
      indices.push_back(clamped(index, shape.back()));
    }
    return indices;
  }
  const auto only = [&](std::size_t input, std::string_view attribute, Index otherwise) {
    const std::vector<Index>& values = argument(graph, node, input, attribute);
    if (values.size() > 1) fail(MLP_ERROR_FORMAT, "libmlp can select columns only");
    return values.empty() ? otherwise : values.front();
  };
  require_last(only(3, "axes", 0));
  if (only(4, "steps", 1) != 1) fail(MLP_ERROR_FORMAT, "libmlp cannot slice in steps");
  const Index end = clamped(only(2, "ends", 0), shape.back());
  for (Index index = clamped(only(1, "starts", 0), shape.back()); index < end; ++index) {
    indices.push_back(index);
  }
  return indices;
}

Tensor shape_value(const Node& node, const Shape& shape) {
  const Index rank = std::ssize(shape);
  const Index start = clamped(node.integer("start", 0), rank);
  const Index end = std::max(start, clamped(node.integer("end", rank), rank));
  return integer_list({shape.begin() + start, shape.begin() + end});
}

Tensor fold_constant(const Graph& graph, const Node& node) {
  if (node.inputs.empty()) refuse_operator(node);
  const Tensor& first = graph.constant(node, 0);
  if (node.op == "Identity") return first;
  if (node.op == "Cast") return cast(first, node);
  if (node.op == "Shape") return shape_value(node, first.shape);
  if (node.is({"Gather", "Slice", "Concat"})) return list_operation(graph, node);
  if (node.is({"Add", "Sub", "Mul", "Div", "Max", "Neg", "Sqrt", "Reciprocal"}) &&
      node.inputs.size() <= 2) {
    return arithmetic(graph, node);
  }
  if (node.reshapes()) {
    Tensor result = first;
    result.shape = reshaped(graph, node, first.shape);
    return result;
  }
  if (node.op == "Transpose" && first.shape.size() == 2) {
    if (node.attribute("perm").integers == Shape{0, 1}) return first;
    return {.shape = {first.shape[1], first.shape[0]},
            .floats = transposed(first.as_floats(), first.shape[0], first.shape[1])};
  }
  refuse_operator(node);
}

void refuse_operator(const Node& node) {
  const bool convolves = node.op.find("Conv") != std::string::npos;
  fail(MLP_ERROR_FORMAT, "libmlp imports plain dense networks, and has no {}",
       convolves ? "convolution" : "such operation");
}

}  // namespace mlp::exchange
