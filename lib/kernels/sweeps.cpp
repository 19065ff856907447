#include "kernels/sweeps.hpp"

#include "core/random.hpp"
#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sweeps.cpp"
#include <hwy/foreach_target.h>

#include "kernels/sweeps-inl.hpp"
#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::HWY_NAMESPACE {

HWY_FLATTEN void activate(Activation activation, Extent extent, Matrix values, const float* bias,
                          Matrix slopes) {
  activate_tile(activation, extent, values, bias, slopes);
}

void softmax(Extent extent, Matrix values) {
  for (Index row = 0; row < extent.rows; ++row) softmax_in_place(values.row(row), extent.columns);
}

double dot(const float* first, const float* second, Index size) {
  constexpr Index kRun = 1024;  // float32 sums stay short, so their rounding does not pile up
  double total = 0;
  for (Index begin = 0; begin < size; begin += kRun) {
    Vec sum = zero();
    for (Index at = begin; at < std::min(begin + kRun, size); at += kLanes) {
      sum = hn::MulAdd(load(first + at), load(second + at), sum);
    }
    total += sum_of(sum);
  }
  return total;
}

void softmax_backward(Extent extent, ConstMatrix probabilities, Matrix derivatives) {
  for (Index row = 0; row < extent.rows; ++row) {
    const float* const p = probabilities.row(row);
    float* const d = derivatives.row(row);
    const Vec mean = all(static_cast<float>(dot(p, d, padded(extent.columns))));
    for (Index at = 0; at < extent.columns; at += kLanes)
      store(load(p + at) * (load(d + at) - mean), d + at);
  }
}

void drop_out(const kernels::Dropout& dropout, Extent extent, Matrix values, Matrix slopes) {
  const hn::RebindToUnsigned<Floats> bits;
  const hn::RebindToSigned<Floats> integers;
  const auto threshold = hn::Set(integers, static_cast<std::int32_t>(dropout.rate * 0x1p24F));
  const Vec boost = all(1 / (1 - dropout.rate));
  Random row_keys(dropout.key, dropout.first_row);
  for (Index row = 0; row < extent.rows; ++row) {
    const std::uint64_t key = row_keys.next();
    auto counter = hn::Iota(bits, static_cast<std::uint32_t>(key + dropout.first_column));
    const auto salt = hn::Set(bits, static_cast<std::uint32_t>(key >> 32U));
    for (Index at = 0; at < padded(extent.columns); at += kLanes) {
      // MurmurHash3's finaliser, salted in the middle; its top 24 bits are the draw.
      auto hash = (counter ^ hn::ShiftRight<16>(counter)) * hn::Set(bits, 0x85ebca6bU) + salt;
      hash = (hash ^ hn::ShiftRight<13>(hash)) * hn::Set(bits, 0xc2b2ae35U);
      const auto dropped = hn::BitCast(integers, hn::ShiftRight<8>(hash)) < threshold;
      const Vec factor = hn::IfThenZeroElse(hn::RebindMask(kFloats, dropped), boost);
      store(load(values.row(row) + at) * factor, values.row(row) + at);
      store(load(slopes.row(row) + at) * factor, slopes.row(row) + at);
      counter += hn::Set(bits, std::uint32_t{kLanes});
    }
  }
}

HWY_FLATTEN void chain(Extent extent, ConstMatrix upstream, ConstMatrix slopes, Matrix deltas,
                       float* bias_gradient) {
  for_each_run<kChains>(0, padded(extent.columns), [&](auto vectors, Index column) HWY_ATTR {
    Vec sums[vectors()];
    unrolled<vectors()>([&](int v) HWY_ATTR { sums[v] = zero(); });
    for (Index row = 0; row < extent.rows; ++row) {
      unrolled<vectors()>([&](int v) HWY_ATTR {
        const Index at = column + v * kLanes;
        const Vec delta = load(upstream.row(row) + at) * load(slopes.row(row) + at);
        store(delta, deltas.row(row) + at);
        sums[v] += delta;
      });
    }
    if (bias_gradient == nullptr) return;
    unrolled<vectors()>([&](int v) HWY_ATTR {
      float* const to = bias_gradient + column + v * kLanes;
      store(load(to) + sums[v], to);
    });
  });
}

void copy(Extent extent, ConstMatrix from, Matrix to) {
  for (Index row = 0; row < extent.rows; ++row) {
    for (Index at = 0; at < padded(extent.columns); at += kLanes)
      store(load(from.row(row) + at), to.row(row) + at);
  }
}

void add_scaled(Extent extent, ConstMatrix first, float factor, ConstMatrix second, Matrix to) {
  for (Index row = 0; row < extent.rows; ++row) {
    for (Index at = 0; at < padded(extent.columns); at += kLanes) {
      store(hn::MulAdd(all(factor), load(second.row(row) + at), load(first.row(row) + at)),
            to.row(row) + at);
    }
  }
}

}  // namespace mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(activate);
HWY_EXPORT(softmax);
HWY_EXPORT(softmax_backward);
HWY_EXPORT(drop_out);
HWY_EXPORT(chain);
HWY_EXPORT(copy);
HWY_EXPORT(add_scaled);
HWY_EXPORT(dot);

void kernels::activate(Activation activation, Extent extent, Matrix values, const float* bias,
                       Matrix slopes) {
  HWY_DYNAMIC_DISPATCH(activate)(activation, extent, values, bias, slopes);
}
void kernels::softmax(Extent extent, Matrix values) {
  HWY_DYNAMIC_DISPATCH(softmax)(extent, values);
}
void kernels::softmax_backward(Extent extent, ConstMatrix probabilities, Matrix derivatives) {
  HWY_DYNAMIC_DISPATCH(softmax_backward)(extent, probabilities, derivatives);
}
void kernels::drop_out(const Dropout& dropout, Extent extent, Matrix values, Matrix slopes) {
  HWY_DYNAMIC_DISPATCH(drop_out)(dropout, extent, values, slopes);
}
void kernels::chain(Extent extent, ConstMatrix upstream, ConstMatrix slopes, Matrix deltas,
                    float* bias_gradient) {
  HWY_DYNAMIC_DISPATCH(chain)(extent, upstream, slopes, deltas, bias_gradient);
}
void kernels::copy(Extent extent, ConstMatrix from, Matrix to) {
  HWY_DYNAMIC_DISPATCH(copy)(extent, from, to);
}
void kernels::add_scaled(Extent extent, ConstMatrix first, float factor, ConstMatrix second,
                         Matrix to) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(extent, first, factor, second, to);
}
double kernels::dot(const float* first, const float* second, Index size) {
  return HWY_DYNAMIC_DISPATCH(dot)(first, second, size);
}

}  // namespace mlp
#endif
