// The loss of a tile, which single rows use too.
#if defined(MLP_KERNELS_LOSS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MLP_KERNELS_LOSS_INL_HPP
#undef MLP_KERNELS_LOSS_INL_HPP
#else
#define MLP_KERNELS_LOSS_INL_HPP
#endif

#include "formulas/losses-inl.hpp"
#include "kernels/loss.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

struct Scorer {
  Objective objective;
  kernels::Extent extent;
  ConstMatrix outputs;
  kernels::Answers answers;
  Real scale;
  Matrix gradient;

  [[nodiscard]] HWY_INLINE Real weight(Index row) const {
    return answers.weights == nullptr ? 1 : answers.weights[row];
  }

  [[nodiscard]] HWY_INLINE Vec target(Index row, Index at) const {
    const Vec given = answers.hot_outputs == nullptr ? load(answers.targets.row(row) + at)
                                                     : unit_vector(answers.hot_outputs[row] - at);
    return hn::MulAdd(given, constant(objective.target_factor), constant(objective.target_floor));
  }

  // Adds term(output, target, column) over a row to `total`, and stores its slopes.
  template <class Term>
  HWY_INLINE void add_row(Index row, Real row_weight, Vec& total, const Term& term) const {
    for (Index at = 0; at < padded(extent.columns); at += kLanes) {
      const auto real = within(at, extent.columns);
      const Curve loss = term(load(outputs.row(row) + at), target(row, at), at);
      total += hn::IfThenElseZero(real, loss.value * all(row_weight));
      store(hn::IfThenElseZero(real, loss.slope * all(row_weight * scale)), gradient.row(row) + at);
    }
  }

  [[nodiscard]] HWY_INLINE Vec cross_entropy() const {
    Vec total = zero();
    // The logarithms of a vector's worth of rows are taken at once.
    for (Index first = 0; first < extent.rows; first += kLanes) {
      Vec sums = all(1);
      Vec weights = zero();
      for (Index row = first; row < std::min(first + kLanes, extent.rows); ++row) {
        Real* const powers = gradient.row(row);
        const Softmax softmax = softmax_row(outputs.row(row), extent.columns, powers);
        const Vec reciprocal = all(1) / softmax.sum;
        add_row(row, weight(row), total, [&](Vec logit, Vec target, Index at) HWY_ATTR {
          return cross_entropy_term(logit, load(powers + at) * reciprocal, target, softmax);
        });
        const auto earlier = hn::FirstN(kReals, row - first);
        sums = hn::IfThenElse(earlier, sums, softmax.sum);
        weights = hn::IfThenElse(earlier, weights, all(weight(row)));
      }
      total += hn::IfThenElseZero(within(first, extent.rows), weights * hn::Log(kReals, sums));
    }
    return total;
  }

  // The lanes add up to the weighted sum of the rows' losses.
  [[nodiscard]] HWY_INLINE Vec run() const {
    if (objective.loss == Loss::cross_entropy) return cross_entropy();
    // half_sse sums over the outputs; the others average.
    const Real fraction =
        objective.loss == Loss::half_sse ? 1 : 1 / static_cast<Real>(extent.columns);
    Vec total = zero();
    with_formula(objective.loss, static_cast<Real>(objective.huber_delta),
                 [&](auto formula) HWY_ATTR {
                   for (Index row = 0; row < extent.rows; ++row) {
                     add_row(row, weight(row) * fraction, total,
                             [&](Vec output, Vec target, Index /*at*/)
                                 HWY_ATTR { return formula(output, target); });
                   }
                 });
    return total;
  }
};

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
