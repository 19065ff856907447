// The shape of a network: its nodes, and where their parameters and values lie. <mlp/graph.h> says
// what each kind of node computes.
#pragma once

#include <mlp/graph.h>

#include <vector>

#include "network/layer.hpp"

// Beside its enumeration, where name_of() looks for it.
mlp::Names names_of(mlp_node_kind);

namespace mlp {

struct Node {
  mlp_node_kind kind = MLP_NODE_INPUT;
  std::vector<Index> sources = {};
  Index width = 0;                  // given for a dense node; the others' follows from the sources
  Activation activation = {};       // of a dense or an activation node
  double constant = 0;              // an add node's factor, or a layer norm's epsilon
  std::vector<double> scale = {};   // of an affine node,
  std::vector<double> shift = {};   // with this
  std::vector<Index> columns = {};  // of a select node

  // Graph::finish() derives the rest.
  Layer layer = {};       // among the parameters; for an affine node, among the network's constants
  Index slot = 0;         // nodes whose values are never needed at the same time share one
  Index source_slot = 0;  // that of its first source
  bool is_trained = false;  // its value depends on a parameter
  bool is_hidden = false;   // its units feed a later layer, so dropout acts on them

  [[nodiscard]] bool has_parameters() const {
    return kind == MLP_NODE_DENSE || kind == MLP_NODE_LAYER_NORM;
  }
  [[nodiscard]] bool has_activation() const {
    return kind == MLP_NODE_DENSE || kind == MLP_NODE_ACTIVATION;
  }
};

class Graph {
 public:
  explicit Graph(Index inputs);

  // Both return the number of the new last node, and throw if it does not fit or is past a limit.
  Index append(Node node);
  // Appends all nodes of `other`, with node `inputs` in the place of its inputs.
  Index append(const Graph& other, Index inputs);
  // Takes the activation off the last node.
  void remove_output_activation() { nodes_.back().activation = {}; }

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] Index size() const { return std::ssize(nodes_); }
  [[nodiscard]] const Node& operator[](Index node) const { return nodes_[node]; }
  [[nodiscard]] Index last() const { return size() - 1; }
  [[nodiscard]] Index inputs() const { return nodes_.front().width; }
  [[nodiscard]] Index outputs() const { return nodes_.back().width; }
  [[nodiscard]] const Activation& output_activation() const { return nodes_.back().activation; }
  [[nodiscard]] Index widest() const { return widest_; }
  // The dense nodes.
  [[nodiscard]] const std::vector<Index>& layers() const { return layers_; }
  // Weights, gains and biases as the user counts them.
  [[nodiscard]] Index parameter_count() const { return parameter_count_; }

  // Throws unless the graph is a whole network. The calls below need it.
  void finish();

  // The same for a graph and its copies, and for no other.
  [[nodiscard]] Index identity() const { return identity_; }
  // Whether all nodes are dense, each taking the one before.
  [[nodiscard]] bool is_chain() const { return std::ssize(layers_) == last(); }
  // Whether it has a node of this kind.
  [[nodiscard]] bool has(mlp_node_kind kind) const { return (kinds_ & 1U << kind) != 0; }
  [[nodiscard]] bool has_only(unsigned kind_bits) const { return (kinds_ & ~kind_bits) == 0; }
  // The nodes that training holds against the targets: an ensemble's members, or else the last.
  [[nodiscard]] const std::vector<Index>& members() const { return members_; }
  // The widest node of each slot.
  [[nodiscard]] const std::vector<Index>& slot_widths() const { return slot_widths_; }
  // Values in a Parameters buffer. All layers' weights come first, then the gains and biases.
  [[nodiscard]] Index storage_size() const { return storage_size_; }
  [[nodiscard]] Index weight_storage_size() const { return weight_storage_size_; }
  [[nodiscard]] Index constant_storage_size() const { return constant_storage_size_; }

  // To and from one vector of floats or doubles, in the public order.
  template <class T>
  void read(const Parameters& parameters, T* values) const {
    for_each_layer(values, [&](const Layer& layer, T* weight, T* bias) {
      layer.read(parameters, weight, bias);
    });
  }
  template <class T>
  void write(const T* values, Parameters& parameters) const {
    for_each_layer(values, [&](const Layer& layer, const T* weight, const T* bias) {
      layer.write(weight, bias, parameters);
    });
  }

 private:
  void for_each_layer(auto* values, const auto& visit) const {
    for (const Node& node : nodes_) {
      if (!node.has_parameters()) continue;
      visit(node.layer, values, values + node.layer.inputs * node.width);
      values += node.layer.parameter_count();
    }
  }
  [[nodiscard]] Index width_of(const Node& node) const;
  void place_parameters();
  void assign_slots();

  std::vector<Node> nodes_;
  std::vector<Index> layers_, members_, slot_widths_;
  unsigned kinds_ = 0;
  Index widest_ = 0;
  Index parameter_count_ = 0;
  Index identity_ = 0;
  Index storage_size_ = 0;
  Index weight_storage_size_ = 0;
  Index constant_storage_size_ = 0;
};

}  // namespace mlp
