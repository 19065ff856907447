// An ONNX model as plain data, so that only file.cpp needs protobuf's headers.
#pragma once

#include <filesystem>
#include <map>
#include <unordered_map>

#include "exchange/tensor.hpp"

namespace mlp::exchange {

// ONNX's numbers for the element types that have a name here.
enum class Element { float32 = 1, int32 = 6, int64 = 7, float64 = 11 };

inline bool is_real(Element element) {
  return element == Element::float32 || element == Element::float64;
}

using Attributes = std::map<std::string, Tensor, std::less<>>;

struct OnnxNode {
  std::string op;
  std::string name;
  Texts inputs;   // an optional one that is left out is ""
  Texts outputs;  // at least one
  Attributes attributes;
  // In libmlp's own files, on the last node of a formula that is spelt out: the function of a Step
  // and its operands, with spaces between them.
  std::string meaning;

  // "the Conv node 'stem'", for messages.
  [[nodiscard]] std::string describe() const {
    return fmt::format("the {} node '{}'", op, name.empty() ? outputs.front() : name);
  }
  bool operator==(const OnnxNode&) const = default;
};

// An input or an output of the graph.
struct Port {
  static constexpr Index kFree = -1;  // an extent that the caller chooses

  std::string name;
  Element element = Element::float32;
  Shape shape;
};

struct OnnxGraph {
  Index opset = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<OnnxNode> nodes;  // each after those that it reads
  std::unordered_map<std::string, Tensor> constants;
  std::string description;  // what libmlp keeps in the metadata; see description.hpp
  Texts data_files;         // that held some of the constants
};

// Constant nodes come back as constants. External data is read, from the model's folder only.
OnnxGraph read_graph(const std::filesystem::path& path);
Bytes serialise_graph(OnnxGraph graph);

}  // namespace mlp::exchange
