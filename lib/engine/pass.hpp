// One thread's way through a graph for one tile of rows, with the memory that it takes. Training,
// prediction and all derivatives are made of the four sweeps here:
//
//   forward()           the values
//   backward(seeds)     adjoints, down to the inputs, the parameters or both
//   push_tangents()     the values' derivatives along one direction of the inputs
//   add_second_order()  what backward() needs to differentiate (adjoints . tangents) as well
//
// rules.cpp has each kind of node's part in them.
#pragma once

#include "engine/multiplier.hpp"
#include "kernels/loss.hpp"
#include "kernels/rowwise.hpp"
#include "kernels/update.hpp"
#include "network/batch_source.hpp"

namespace mlp::engine::inline MLP_REAL {

// What a pass must have room for.
struct PassSpec {
  Index rows = 0;
  Routing routing = {};
  bool encodes = false;             // its source does
  int order = 0;                    // of the highest derivative
  bool has_tangents = false;        // always, at order 2
  bool reaches_inputs = false;      // with adjoints
  bool scores = false;              // against targets,
  bool scores_derivatives = false;  // and against their derivatives
  bool trains = false;
  bool keeps_transposed =
      false;                    // all layers' weights, so that several sweeps share one transposing
  bool keeps_adjoints = false;  // the outer ones of all nodes, for gradient_factors()
  bool drops_out = false;
  Index spare_reals = 0;    // in all, for the caller
  Index spare_doubles = 0;  // a row, for the caller

  bool operator==(const PassSpec&) const = default;
};

// Where a backward sweep puts the gradient by the parameters.
struct GradientSink {
  Real* sums =
      nullptr;  // laid out like the parameters; under plain descent, the weights themselves
  bool accumulates = false;
  // Without sums, each block of a layer's gradient goes to the optimizer while it is in cache.
  const UpdateRule* rule = nullptr;
  kernels::Trainable trainable = {};
};

// A second-order sweep has two sets of adjoints. The `inner` set is part of the quantity that is
// differentiated, so it is kept for every node. At first order the two are the same memory.
enum AdjointSet { kOuter, kInner };

// Which units drop out follows from these.
struct DropoutKey {
  double rate = 0;
  std::int64_t seed = 0;
  Index step = 0;
  Index rank = 0;
  Index first_row = 0;  // of the tile in the batch
};

class alignas(128) Pass {
 public:
  // Allocates only if it has never been as large.
  void prepare(const Network& network, const PassSpec& spec);
  // The same, for just one unit group's blocks of the layers.
  void prepare(const Network& network, const PassSpec& spec, const LayerPartition& partition,
               Index unit_group);
  // Call it again whenever the values have changed.
  void use_parameters(const Real* parameters);

  // Takes in the inputs of `selection`, and starts to prefetch `next`.
  void load(const BatchSource& source, const Selection& selection, const Selection& next);
  // Without `link`, the last node leaves out its activation, which a loss has folded in.
  void forward(bool link = true);
  // Applies the last node's activation to `values`, which come before it.
  void apply_link(Matrix values) const;

  // The mean loss of `nodes` against the targets, summed over the rows. `scale` times its
  // derivative becomes their outer seeds.
  double score(const BatchSource& source, const Selection& selection, const Objective& objective,
               std::span<const Index> nodes, Real scale);

  // A backward sweep starts from the nodes that have been given a seed since clear_adjoints(), with
  // zeros in its padding.
  void clear_adjoints(AdjointSet set);
  Matrix seed(AdjointSet set, Index node);
  void backward(AdjointSet set, bool to_inputs, const GradientSink* sink = nullptr);

  // From tangents(0), which the caller fills. With `seeded_only`, through just the nodes that the
  // inner adjoints have reached.
  void push_tangents(bool seeded_only = false);
  // Adds the derivative of (inner seeds . tangents) to the next outer sweep, and the part that
  // needs no sweep straight to `sink`, which must accumulate.
  void add_second_order(const GradientSink* sink);

  [[nodiscard]] const Graph& graph() const { return *graph_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Matrix values(Index node) const { return nodes_[node].values; }
  [[nodiscard]] Matrix slopes(Index node) const { return nodes_[node].slopes; }
  [[nodiscard]] Matrix curvatures(Index node) const { return nodes_[node].curvatures; }
  [[nodiscard]] Matrix tangents(Index node) const { return nodes_[node].tangents; }
  [[nodiscard]] Matrix adjoints(AdjointSet set, Index node) const {
    return nodes_[node].adjoints[set].of_values;
  }
  // A row's gradient by a node's bias is its deltas. That by its weights is their outer product
  // with the inputs or, for a layer norm's gain, their elementwise product.
  struct GradientFactors {
    ConstMatrix inputs;
    ConstMatrix deltas;
  };
  [[nodiscard]] GradientFactors gradient_factors(AdjointSet set, Index node) const;
  // Of the latest score(): one for each row, or null.
  [[nodiscard]] const Real* row_weights() const { return answers_.weights; }
  [[nodiscard]] Real* derivative_targets() const { return derivative_targets_; }
  [[nodiscard]] Real* spare_reals() const { return spare_reals_; }
  [[nodiscard]] double* spare_doubles() const { return spare_doubles_; }
  // Room for this many rows of one panel's gradient.
  static constexpr Index kGradientRows = kIsFloat64 ? 120 : 240;
  [[nodiscard]] Real* gradient_scratch() const { return gradient_scratch_; }
  [[nodiscard]] unsigned kernels_used(Index node) const { return nodes_[node].kernels_used; }

  DropoutKey dropout;

  // The steps of a dense node one by one, for threads that split a chain by units.
  [[nodiscard]] const Block& block(Index node) const { return nodes_[node].block; }
  [[nodiscard]] Matrix outbox(Index which, Index columns) const;
  void multiply_forward(Index node, Matrix to);
  void activate(Index node, bool link, bool adds_bias);
  void find_deltas(Index node, AdjointSet set, const GradientSink* bias_sink);
  void multiply_backward(Index node, AdjointSet set, Matrix to, bool accumulate);
  void learn_weights(Index node, const GradientSink& sink);

 private:
  class Arena;
  struct Adjoints {
    Matrix of_values;
    Matrix of_sums;  // before the activation, or before a layer norm's gain
    bool present = false;
  };
  struct NodeBuffers {
    Matrix values, slopes, curvatures;
    Matrix tangents, sum_tangents;
    std::array<Adjoints, 2> adjoints;
    // Terms of the outer sweep: one before the activation, or one for each source.
    std::array<Matrix, 2> second_order;
    bool has_second_order = false;
    // Of a layer norm.
    kernels::Normalised normalised;
    Matrix scratch;
    // Of a dense node.
    Block block;
    Operand inputs;
    kernels::Mask* input_masks = nullptr;
    TransposedWeights transposed;
    unsigned kernels_used = 0;
  };

  void lay_out(Arena& arena);
  void lay_out_node(Index index, Arena& arena, std::span<Real* const> slots);
  [[nodiscard]] kernels::Extent extent(Index node) const { return {rows_, graph()[node].width}; }
  [[nodiscard]] bool has_zeros(Index node) const;
  [[nodiscard]] bool has_softmax(Index node) const;
  [[nodiscard]] ConstMatrix vector_at(Index offset) const { return {parameters_ + offset, 0}; }

  void apply_linear(Index node, Matrix NodeBuffers::*part);
  void forward_node(Index node, bool link);
  void tangent_node(Index node);
  void backward_node(Index node, AdjointSet set, bool to_inputs, const GradientSink* sink);
  void backward_layer_norm(Index node, AdjointSet set, const GradientSink* sink);
  void second_order_node(Index node, const GradientSink* sink);
  void add_weight_gradient(Index node, const Operand& inputs, ConstMatrix deltas,
                           const GradientSink& sink);

  Buffer<std::byte> memory_;
  Buffer<NodeBuffers> nodes_;
  std::vector<Real*> slots_;
  Multiplier multiplier_;
  PassSpec spec_;
  LayerPartition partition_;
  Index unit_group_ = 0;
  Index laid_out_for_ = 0;  // a graph's identity
  const Graph* graph_ = nullptr;
  const Real* parameters_ = nullptr;
  const Real* constants_ = nullptr;
  Index rows_ = 0;
  bool linked_ = true;  // as the last node was activated
  kernels::Answers answers_{};
  Matrix targets_;
  std::int32_t* hot_outputs_ = nullptr;
  Real* weights_ = nullptr;
  Real* derivative_targets_ = nullptr;
  double* encoded_ = nullptr;
  Real* spare_reals_ = nullptr;
  double* spare_doubles_ = nullptr;
  kernels::Mask* spare_masks_ = nullptr;
  Real* transposed_block_ = nullptr;
  Real* gradient_scratch_ = nullptr;
  // Other threads read these, so they lie apart from all that a step writes.
  alignas(128) std::array<Real*, 2> outboxes_{};
};

// Sets a matrix to zero, padding included.
void clear(kernels::Extent extent, Matrix matrix);
// Makes each row the unit vector along `column`.
void set_unit_rows(kernels::Extent extent, Index column, Matrix matrix);

// Whether the last node's activation comes before `loss`, rather than being folded into it.
inline bool keeps_link(Loss loss) { return link_of(loss) == ActivationKind::identity; }

}  // namespace mlp::engine::inline MLP_REAL
