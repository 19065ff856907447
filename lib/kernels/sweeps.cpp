#include "kernels/sweeps.hpp"

#include "core/random.hpp"
#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sweeps.cpp"
#include <hwy/foreach_target.h>

#include "kernels/sweeps-inl.hpp"
#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {

HWY_FLATTEN void activate(const Activation& activation, Extent extent, ConstMatrix sums,
                          const Real* bias, const kernels::Curves& to) {
  extent.columns = padded(extent.columns);
  if (to.slopes.data == nullptr) return activate_tile<0>(activation, extent, sums, bias, to);
  if (to.curvatures.data == nullptr) return activate_tile<1>(activation, extent, sums, bias, to);
  activate_tile<2>(activation, extent, sums, bias, to);
}

double dot(const Real* first, const Real* second, Index size) {
  constexpr Index kRun = 1024;  // sums stay short, so their rounding does not pile up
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

// The draws are made on 32 bits in either precision, so that both drop the same units.
void drop_out(const kernels::Dropout& dropout, Extent extent, Matrix values, Matrix slopes) {
  const hn::Rebind<std::uint32_t, Reals> bits;
  const hn::Rebind<std::int32_t, Reals> integers;
  const Vec threshold = constant(std::floor(static_cast<float>(dropout.rate) * 0x1p24F));
  const Vec boost = all(1 / (1 - static_cast<Real>(dropout.rate)));
  Random row_keys(dropout.key, dropout.first_row);
  for (Index row = 0; row < extent.rows; ++row) {
    const std::uint64_t key = row_keys.next();
    auto counter = hn::Iota(bits, static_cast<std::uint32_t>(key + dropout.first_column));
    const auto salt = hn::Set(bits, static_cast<std::uint32_t>(key >> 32U));
    for (Index at = 0; at < padded(extent.columns); at += kLanes) {
      // MurmurHash3's finaliser, salted in the middle; its top 24 bits are the draw.
      auto hash = (counter ^ hn::ShiftRight<16>(counter)) * hn::Set(bits, 0x85ebca6bU) + salt;
      hash = (hash ^ hn::ShiftRight<13>(hash)) * hn::Set(bits, 0xc2b2ae35U);
      const Vec draw = from_integers(kReals, hn::BitCast(integers, hn::ShiftRight<8>(hash)));
      const Vec factor = hn::IfThenZeroElse(draw < threshold, boost);
      store(load(values.row(row) + at) * factor, values.row(row) + at);
      store(load(slopes.row(row) + at) * factor, slopes.row(row) + at);
      counter += hn::Set(bits, std::uint32_t{kLanes});
    }
  }
}

HWY_FLATTEN void chain(Extent extent, ConstMatrix upstream, ConstMatrix slopes, Matrix deltas,
                       Real* bias_gradient) {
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
      Real* const to = bias_gradient + column + v * kLanes;
      store(load(to) + sums[v], to);
    });
  });
}

HWY_FLATTEN void copy(Extent extent, ConstMatrix from, Matrix to) {
  sweep(extent, to, [&](auto read) HWY_ATTR { return read(from); });
}

// to = factor(read) * last + addend
template <class Factor>
HWY_INLINE void add_product(Extent extent, const Factor& factor, ConstMatrix last,
                            ConstMatrix addend, Matrix to) {
  if (addend.data == nullptr)
    return sweep(extent, to, [&](auto read) HWY_ATTR { return factor(read) * read(last); });
  sweep(extent, to,
        [&](auto read) HWY_ATTR { return hn::MulAdd(factor(read), read(last), read(addend)); });
}

HWY_FLATTEN void add_scaled(Extent extent, ConstMatrix first, Real factor, ConstMatrix second,
                            Matrix to) {
  add_product(
      extent, [&](auto /*read*/) HWY_ATTR { return all(factor); }, second, first, to);
}

HWY_FLATTEN void multiply_add(Extent extent, ConstMatrix first, ConstMatrix second,
                              ConstMatrix addend, Matrix to) {
  add_product(
      extent, [&](auto read) HWY_ATTR { return read(first); }, second, addend, to);
}

HWY_FLATTEN void multiply_three(Extent extent, ConstMatrix first, ConstMatrix second,
                                ConstMatrix third, ConstMatrix addend, Matrix to) {
  add_product(
      extent, [&](auto read) HWY_ATTR { return read(first) * read(second); }, third, addend, to);
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(activate);
HWY_EXPORT(drop_out);
HWY_EXPORT(chain);
HWY_EXPORT(copy);
HWY_EXPORT(add_scaled);
HWY_EXPORT(multiply_add);
HWY_EXPORT(multiply_three);
HWY_EXPORT(dot);

void kernels::activate(const Activation& activation, Extent extent, ConstMatrix sums,
                       const Real* bias, const Curves& to) {
  HWY_DYNAMIC_DISPATCH(activate)(activation, extent, sums, bias, to);
}
void kernels::drop_out(const Dropout& dropout, Extent extent, Matrix values, Matrix slopes) {
  HWY_DYNAMIC_DISPATCH(drop_out)(dropout, extent, values, slopes);
}
void kernels::chain(Extent extent, ConstMatrix upstream, ConstMatrix slopes, Matrix deltas,
                    Real* bias_gradient) {
  HWY_DYNAMIC_DISPATCH(chain)(extent, upstream, slopes, deltas, bias_gradient);
}
void kernels::copy(Extent extent, ConstMatrix from, Matrix to) {
  HWY_DYNAMIC_DISPATCH(copy)(extent, from, to);
}
void kernels::add_scaled(Extent extent, ConstMatrix first, Real factor, ConstMatrix second,
                         Matrix to) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(extent, first, factor, second, to);
}
void kernels::multiply_add(Extent extent, ConstMatrix first, ConstMatrix second, ConstMatrix addend,
                           Matrix to) {
  HWY_DYNAMIC_DISPATCH(multiply_add)(extent, first, second, addend, to);
}
void kernels::multiply_three(Extent extent, ConstMatrix first, ConstMatrix second,
                             ConstMatrix third, ConstMatrix addend, Matrix to) {
  HWY_DYNAMIC_DISPATCH(multiply_three)(extent, first, second, third, addend, to);
}
double kernels::dot(const Real* first, const Real* second, Index size) {
  return HWY_DYNAMIC_DISPATCH(dot)(first, second, size);
}

}  // namespace mlp
#endif
