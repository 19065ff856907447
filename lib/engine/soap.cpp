#include "engine/soap.hpp"

#include <cmath>
#include <numeric>

#include "kernels/update.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

// A longer side keeps the standard basis: its factor would cost more than the batch does.
constexpr Index kLongestRotatedSide = 1024;
// The factors change slowly, so they take in only every so many gradients, and the bases follow
// them by one power iteration at longer intervals.
constexpr Index kFactorInterval = 4;
constexpr Index kBasisInterval = 40;
constexpr Index kEarlySteps = 100;  // over which both intervals are a quarter of that

// The sizes of a layer's arrays. A side that is not rotated has the order 0.
struct Sizes {
  Sizes(const Layer& layer, bool is_dense) : rows(layer.inputs + 1), columns(layer.outputs) {
    for (const int side : {0, 1}) {
      const Index length = side == 0 ? rows : columns;
      orders[side] = is_dense && length > 1 && length <= kLongestRotatedSide ? length : 0;
    }
  }
  [[nodiscard]] Index gradient() const { return rows * padded(columns); }
  [[nodiscard]] Index factor(int side) const { return orders[side] * padded(orders[side]); }
  [[nodiscard]] Index state() const { return 2 * (gradient() + factor(0) + factor(1)); }
  [[nodiscard]] Index scratch() const { return std::max({gradient(), factor(0), factor(1)}); }
  [[nodiscard]] Index cost() const {
    const Index decompositions = factor(0) * orders[0] + factor(1) * orders[1];
    return rows * columns * (16 + orders[0] + orders[1]) + 4 * decompositions / kBasisInterval;
  }

  Index rows, columns;
  std::array<Index, 2> orders{};
};

}  // namespace

// The state is Adam's two moments in the rotated basis, and for each side its factor and its basis,
// one eigenvector a row.
class Soap::LayerStep {
 public:
  LayerStep(const LayerState& state, Scratch& scratch)
      : layer_(state.layer),
        sizes_(layer_, state.is_dense),
        decays_(state.is_dense),
        scratch_(scratch) {
    Real* next = state.arrays;
    const auto take = [&](Index count, Index stride) {
      return Matrix{(next += count) - count, stride};
    };
    means_ = take(sizes_.gradient(), stride_);
    squares_ = take(sizes_.gradient(), stride_);
    for (const int side : {0, 1}) {
      factors_[side] = take(sizes_.factor(side), padded(sizes_.orders[side]));
      bases_[side] = take(sizes_.factor(side), padded(sizes_.orders[side]));
    }
    next = scratch.matrices.data();
    for (Matrix* matrix : {&gradient_, &spare_, &direction_})
      *matrix = take(sizes_.scratch(), stride_);
  }

  void take(const Real* gradient, Real* parameters, const UpdateRule& rule, Index step) {
    // The products leave the padding as it is, and other layers have used this memory.
    for (const Matrix matrix : {spare_, direction_})
      std::fill_n(matrix.data, sizes_.gradient(), Real{0});
    for_each_block([&](kernels::Extent extent, Index offset, Index stride, Index row, Index column,
                       bool is_weight) {
      const Matrix to = gradient_.from(row, column);
      kernels::add_scaled(extent, {}, static_cast<Real>(rule.gradient_scale),
                          {gradient + offset, stride}, to);
      if (is_weight && rule.l2 > 0)
        kernels::add_scaled(extent, to, static_cast<Real>(rule.l2), {parameters + offset, stride},
                            to);
    });
    const Index pace = step <= kEarlySteps ? 4 : 1;
    if (step == 1 || step % (kFactorInterval / pace) == 0)
      update_factors(std::min(1.0, rule.square_gain * static_cast<double>(kFactorInterval) /
                                       static_cast<double>(pace)));
    if (step == 1 || step % (kBasisInterval / pace) == 0) update_bases(step == 1);

    rotate(gradient_, false);
    UpdateRule adam = rule.for_biases();
    adam.gradient_scale = 1;
    kernels::update(adam, {1, sizes_.gradient()}, gradient_,
                    {direction_.data, means_.data, squares_.data}, 0, 0);
    rotate(direction_, true);
    for_each_block([&](kernels::Extent extent, Index offset, Index stride, Index row, Index column,
                       bool is_weight) {
      const Matrix weights{parameters + offset, stride};
      kernels::add_scaled(extent, direction_.from(row, column),
                          static_cast<Real>(is_weight ? rule.shrink : 1), weights, weights);
    });
  }

 private:
  // Calls visit(extent, offset and stride among the parameters, row and column in G, is a weight).
  void for_each_block(const auto& visit) const {
    for (Index first = 0; first < layer_.outputs; first += kPanelWidth) {
      const Index width = layer_.panel_width(first);
      visit({layer_.inputs, width}, layer_.position(0, first), width, 0, first, decays_);
    }
    visit({1, layer_.outputs}, layer_.bias_offset, 0, layer_.inputs, 0, false);
  }

  static void multiply(bool transpose_a, bool transpose_b, Index rows, Index columns, Index depth,
                       ConstMatrix a, ConstMatrix b, Matrix c, double gain = 1) {
    blas::gemm(transpose_a, transpose_b, rows, columns, depth, static_cast<Real>(gain), a.data,
               a.stride, b.data, b.stride, static_cast<Real>(1 - gain), c.data, c.stride);
  }

  // Into the eigenbasis, or `back` from it, in place.
  void rotate(Matrix matrix, bool back) const {
    const auto [left, right] = sizes_.orders;
    if (left > 0) multiply(back, false, left, sizes_.columns, left, bases_[0], matrix, spare_);
    if ((left > 0) != (right > 0))
      kernels::copy({sizes_.rows, sizes_.columns}, left > 0 ? spare_ : matrix,
                    left > 0 ? matrix : spare_);
    if (right > 0) multiply(false, !back, sizes_.rows, right, right, spare_, bases_[1], matrix);
  }

  void update_factors(double gain) const {
    const auto [left, right] = sizes_.orders;
    if (left > 0)
      multiply(false, true, left, left, sizes_.columns, gradient_, gradient_, factors_[0], gain);
    if (right > 0)
      multiply(true, false, right, right, sizes_.rows, gradient_, gradient_, factors_[1], gain);
  }

  void update_bases(bool is_first) const {
    rotate(means_, true);
    for (const int side : {0, 1}) {
      if (sizes_.orders[side] > 0) is_first ? decompose(side) : iterate(side);
    }
    for (const Matrix matrix : {spare_, direction_})
      std::fill_n(matrix.data, sizes_.gradient(), Real{0});
    rotate(means_, false);
  }

  void decompose(int side) const {
    const Index order = sizes_.orders[side];
    const Matrix basis = bases_[side];
    kernels::copy({order, order}, factors_[side], basis);
    if (scratch_.lapack->symmetric_eigenvectors(order, basis.data, basis.stride, spare_.data))
      return;
    std::fill_n(basis.data, sizes_.factor(side), Real{0});
    for (Index i = 0; i < order; ++i) basis.row(i)[i] = 1;
  }

  // QR needs the vectors in falling order of their eigenvalues, and Adam's squares move with them.
  void iterate(int side) const {
    const Index order = sizes_.orders[side];
    const Matrix basis = bases_[side];
    const Matrix image{spare_.data, basis.stride};
    multiply(false, false, order, order, order, basis, factors_[side], image);
    const std::span ranking(scratch_.order.data(), order);
    for (Index i = 0; i < order; ++i) {
      const Real eigenvalue =
          std::inner_product(basis.row(i), basis.row(i) + order, image.row(i), Real{0});
      ranking[i] = {std::isnan(eigenvalue) ? 0 : -eigenvalue, i};
    }
    std::sort(ranking.begin(), ranking.end());
    for (Index i = 0; i < order; ++i)
      std::copy_n(image.row(ranking[i].second), order, basis.row(i));
    scratch_.lapack->orthonormalize_rows(order, basis.data, basis.stride);

    kernels::copy({sizes_.rows, sizes_.columns}, squares_, direction_);
    for (Index row = 0; row < sizes_.rows; ++row) {
      const Real* const from = direction_.row(side == 0 ? ranking[row].second : row);
      for (Index column = 0; column < sizes_.columns; ++column)
        squares_.row(row)[column] = from[side == 0 ? column : ranking[column].second];
    }
  }

  const Layer& layer_;
  const Sizes sizes_;
  const Index stride_ = padded(layer_.outputs);
  const bool decays_;
  Scratch& scratch_;
  Matrix means_, squares_, gradient_, spare_, direction_;
  std::array<Matrix, 2> factors_, bases_;
};

Soap::Soap(const Graph& graph, Index workers)
    : graph_identity_(graph.identity()), workers_(workers) {
  blas::require();
  std::vector<std::pair<Index, Index>> by_cost;
  for (Index index = 0; index < graph.size(); ++index) {
    const Node& node = graph[index];
    if (!node.has_parameters()) continue;
    by_cost.emplace_back(-Sizes(node.layer, node.kind == MLP_NODE_DENSE).cost(),
                         std::ssize(layers_));
    layers_.push_back({node.layer, node.kind == MLP_NODE_DENSE, concat("soap_", index)});
  }
  // The dearest layers first, each to the worker with the least so far.
  std::sort(by_cost.begin(), by_cost.end());
  std::vector<Index> loads(workers);
  for (const auto& [negative_cost, index] : by_cost) {
    const auto least = std::min_element(loads.begin(), loads.end());
    *least -= negative_cost;
    workers_[least - loads.begin()].layers.push_back(index);
  }
  for (Scratch& scratch : workers_) {
    Index room = 0;
    Index order = 1;
    for (const Index index : scratch.layers) {
      const Sizes sizes(layers_[index].layer, layers_[index].is_dense);
      room = std::max(room, sizes.scratch());
      order = std::max({order, sizes.orders[0], sizes.orders[1]});
    }
    scratch.matrices.resize(3 * room);
    scratch.order.resize(order);
    scratch.lapack.emplace(order);
  }
}

void Soap::attach(TrainingState& state) {
  const auto size_of = [](const LayerState& own) { return Sizes(own.layer, own.is_dense).state(); };
  const bool is_complete = std::all_of(layers_.begin(), layers_.end(), [&](const LayerState& own) {
    const auto found = state.arrays.find(own.name);
    return found != state.arrays.end() && found->second.size() == size_of(own);
  });
  if (!is_complete) state.forget_optimizer();
  for (LayerState& own : layers_) {
    own.arrays = state.arrays
                     .try_emplace(own.name, kIsFloat64 ? Precision::float64 : Precision::float32,
                                  size_of(own))
                     .first->second.data<Real>();
  }
}

void Soap::update(Index worker, const Real* gradient, Real* parameters, const UpdateRule& rule,
                  Index step) {
  Scratch& scratch = workers_[worker];
  for (const Index index : scratch.layers)
    LayerStep(layers_[index], scratch).take(gradient, parameters, rule, step);
}

}  // namespace mlp::engine::inline MLP_REAL
