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
namespace mlp::HWY_NAMESPACE {

struct Scorer {
  kernels::Objective objective;
  kernels::Extent extent;
  ConstMatrix outputs;
  kernels::Answers answers;
  float scale;
  Matrix gradient;

  [[nodiscard]] HWY_INLINE float weight(Index row) const {
    return answers.weights == nullptr ? 1 : answers.weights[row];
  }

  [[nodiscard]] HWY_INLINE Vec target(Index row, Index at) const {
    Vec given;
    if (answers.hot_outputs == nullptr) {
      given = load(answers.targets.row(row) + at);
    } else {
      const hn::RebindToSigned<Floats> integers;
      const auto hot = hn::Iota(integers, 0) ==
                       hn::Set(integers, answers.hot_outputs[row] - static_cast<std::int32_t>(at));
      given = hn::IfThenElseZero(hn::RebindMask(kFloats, hot), all(1));
    }
    return hn::MulAdd(given, all(objective.target_share), all(objective.target_floor));
  }

  // Adds term(output, target, column) over a row to `total`, and stores its slopes.
  template <class Term>
  HWY_INLINE void add_row(Index row, float row_weight, Vec& total, const Term& term) const {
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
        float* const powers = gradient.row(row);
        const Softmax softmax = softmax_row(outputs.row(row), extent.columns, powers);
        const Vec reciprocal = all(1) / softmax.sum;
        add_row(row, weight(row), total, [&](Vec logit, Vec target, Index at) HWY_ATTR {
          return cross_entropy_term(logit, load(powers + at) * reciprocal, target, softmax);
        });
        const auto earlier = hn::FirstN(kFloats, row - first);
        sums = hn::IfThenElse(earlier, sums, softmax.sum);
        weights = hn::IfThenElse(earlier, weights, all(weight(row)));
      }
      total += hn::IfThenElseZero(within(first, extent.rows), weights * hn::Log(kFloats, sums));
    }
    return total;
  }

  // The lanes add up to the weighted sum of the rows' losses.
  [[nodiscard]] HWY_INLINE Vec run() const {
    if (objective.loss == Loss::cross_entropy) return cross_entropy();
    // half_sse sums over the outputs; the others average.
    const float share =
        objective.loss == Loss::half_sse ? 1 : 1 / static_cast<float>(extent.columns);
    Vec total = zero();
    with_formula(objective.loss, objective.huber_delta, [&](auto formula) HWY_ATTR {
      for (Index row = 0; row < extent.rows; ++row) {
        add_row(row, weight(row) * share, total,
                [&](Vec output, Vec target, Index /*at*/)
                    HWY_ATTR { return formula(output, target); });
      }
    });
    return total;
  }
};

}  // namespace mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
