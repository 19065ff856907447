// An ONNX model as plain data, so that only onnx_file.cpp needs protobuf's headers.
#pragma once

#include <filesystem>
#include <map>
#include <unordered_map>

#include "exchange/shape.hpp"

namespace mlp::exchange {

// ONNX's numbers for the element types that have a name here.
enum class Element { float32 = 1, int64 = 7, text = 8, float64 = 11 };

inline bool is_real(Element element) {
  return element == Element::float32 || element == Element::float64;
}

// A constant, or the value of an attribute. One of the four lists holds its elements.
struct Tensor {
  Shape shape;
  Floats floats;
  std::vector<double> doubles;
  std::vector<Index> integers;
  std::vector<std::string> texts;

  [[nodiscard]] bool is_real() const { return !floats.empty() || !doubles.empty(); }
  // The elements, converted. Text is no number, and is refused.
  [[nodiscard]] std::vector<double> numbers() const;
  [[nodiscard]] Floats as_floats() const;
  [[nodiscard]] std::vector<std::string> as_texts() const;
  // Throws unless there is exactly one.
  [[nodiscard]] double number() const;
  bool operator==(const Tensor&) const = default;
};

struct Node {
  std::string op;
  std::string name;
  std::vector<std::string> inputs;   // an optional one that is left out is ""
  std::vector<std::string> outputs;  // at least one
  std::map<std::string, Tensor, std::less<>> attributes;

  [[nodiscard]] bool is(std::initializer_list<std::string_view> ops) const;
  // Whether it leaves the elements as they are, and changes only the shape.
  [[nodiscard]] bool reshapes() const { return is({"Reshape", "Flatten", "Squeeze", "Unsqueeze"}); }
  [[nodiscard]] bool has_input(std::size_t index) const;
  [[nodiscard]] const std::string& input(std::size_t index) const;
  [[nodiscard]] const std::string& output() const { return outputs.front(); }
  // An attribute; an empty tensor or `otherwise` if there is none.
  [[nodiscard]] const Tensor& attribute(std::string_view key) const;
  [[nodiscard]] double real(std::string_view key, double otherwise) const;
  [[nodiscard]] Index integer(std::string_view key, Index otherwise) const;
  // "the Conv node 'stem'", for messages.
  [[nodiscard]] std::string describe() const;
  bool operator==(const Node&) const = default;
};

// An input or an output of the graph.
struct Port {
  static constexpr Index kFree = -1;  // an extent that the caller chooses

  std::string name;
  Element element = Element::float32;
  Shape shape;
};

struct Graph {
  Index opset = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Node> nodes;  // each after those that it reads
  std::unordered_map<std::string, Tensor> constants;
  std::string description;              // what libmlp keeps in the metadata; see description.hpp
  std::vector<std::string> data_files;  // that held some of the constants

  // Null unless that input of `node` is a constant.
  [[nodiscard]] const Tensor* find_constant(const Node& node, std::size_t input) const;
  [[nodiscard]] const Tensor& constant(const Node& node, std::size_t input) const;
};

// Constant nodes come back as constants. External data is read, from the model's folder only.
Graph read_graph(const std::filesystem::path& path);
Bytes serialise_graph(Graph graph);

}  // namespace mlp::exchange
