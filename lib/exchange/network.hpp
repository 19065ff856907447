// A model as plain data: what every reader produces and every writer consumes.
#pragma once

#include <map>
#include <optional>

#include "exchange/tensor.hpp"

namespace mlp::exchange {

// The coefficient of the cube in GELU's tanh form.
constexpr double kGeluCubic = 0.044715;

// A name with parameters, written as libmlp writes an activation: "clip:0:6".
struct Function {
  std::string name = "identity";
  Doubles parameters;

  // The result has all of its parameters, also those that `text` leaves at their usual value.
  static Function parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  bool operator==(const Function&) const = default;
};

// A node of <mlp/graph.h>, with its parameters.
struct Node {
  mlp_node_kind kind = MLP_NODE_INPUT;
  Index width = 0;
  Integers sources;
  Function activation;  // one of libmlp's, or "log_softmax"
  Tensor weight;        // dense: (width, inputs), as Floats or Doubles
  Doubles gain;         // affine and layer norm
  Doubles bias;         // dense, affine and layer norm
  Integers columns;     // select
  double constant = 0;  // the factor of an add node, or the epsilon of a layer norm

  // Calls `use` with the weights, as a list of their own type.
  template <class Use>
  void visit_weights(Use use) {
    weight.holds<Floats>() ? use(std::get<Floats>(weight.elements))
                           : use(std::get<Doubles>(weight.elements));
  }
};

// See mlp_transform.
struct Transform {
  mlp_transform kind = MLP_TRANSFORM_NONE;
  double power = 0;
  double centre = 0;
  double width = 1;

  bool operator==(const Transform&) const = default;
};

// 1 / power, as a whole number if it is one but for rounding.
double inverse_exponent(double power);

// The inputs or the outputs. The nodes work on (transform(x) - offset) / scale.
struct Side {
  Doubles offset;
  Doubles scale;
  std::vector<Transform> transforms;

  explicit Side(Index count = 0) : offset(count), scale(count, 1), transforms(count) {}
  [[nodiscard]] Index size() const { return std::ssize(scale); }
  [[nodiscard]] bool has_transforms() const { return !all_equal(transforms, {}); }
  // One member of each column's transform.
  [[nodiscard]] Doubles each(double Transform::*member) const;
  // Whether float32 has too few digits or too small a range for this side's arithmetic.
  [[nodiscard]] bool needs_float64() const;
};

struct Column {
  std::string name;
  Texts categories;            // none for a numeric column
  std::optional<double> fill;  // for a gap: a value or a category's index

  [[nodiscard]] Index inputs() const { return std::max<Index>(1, std::ssize(categories)); }
  bool operator==(const Column&) const = default;
};

// Any of the texts and lists of names may be empty, for "not known".
struct Network {
  std::vector<Node> nodes;
  Side inputs;
  Side outputs;
  bool float64 = false;
  std::string task;
  std::string loss;
  double huber_delta = 1;
  std::vector<Column> columns;
  Texts targets;
  Texts classes;
  std::map<std::string, std::string> notes;  // the schema's
  Texts data_files;                          // read for the weights, besides the model's own file

  // These three return the number of the node that has the result. With `in_place`, nothing else
  // reads `source`, so that it may be changed instead of being followed by another node.
  Index append(Node node);
  Index map(Index source, std::span<const Affine> maps, bool in_place);
  Index activate(Index source, const Function& activation, bool in_place);
  [[nodiscard]] Index last() const { return std::ssize(nodes) - 1; }
};

Network to_network(const mlp_model* model);
// Gives `network`, which has no names yet, the columns, targets, classes and notes of `schema`.
void read_names(const mlp_schema* schema, Network& network);
// The task must be known. A network with a mean node becomes an ensemble.
client::Model to_model(const Network& network);

}  // namespace mlp::exchange
