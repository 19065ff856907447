#include <bit>
#include <cfloat>
#include <cmath>

#include "support/simd.hpp"

#include "kernels/sweeps.hpp"
#include "support/reference.hpp"

namespace {

using namespace mlp;

struct Curves {
  Buffer<float> values, slopes;
};

Curves evaluate(std::string_view name, const Buffer<float>& x) {
  Curves curves{x, x};
  kernels::activate(Activation::parse(name), {1, std::ssize(x)}, {x.data(), 0}, nullptr,
                    {{curves.values.data(), 0}, {curves.slopes.data(), 0}});
  return curves;
}

std::vector<std::string_view> elementwise_names() {
  const Names plain =
      names_of(ActivationKind{}).first(static_cast<std::size_t>(ActivationKind::clip));
  std::vector<std::string_view> names(plain.begin(), plain.end());
  names.emplace_back("clip:-1:2");
  return names;
}

// In units of the last place, where a function that magnifies its input's rounding may be off by as
// much again: no float32 method does better in the tails of GELU.
TEST(Activations, StayWithinFiveUlp) {
  Buffer<float> x;
  for (auto bits = std::bit_cast<std::uint32_t>(1e-12F);
       bits < std::bit_cast<std::uint32_t>(80.0F) || x.size() % kLineValues != 0; bits += 9973) {
    x.insert(x.end(), {std::bit_cast<float>(bits), -std::bit_cast<float>(bits)});
  }
  for (const std::string_view name : elementwise_names()) {
    support::Numbers values, slopes;
    for (const float input : x) {
      values.push_back(support::reference_activation(std::string(name), input));
      slopes.push_back(support::reference_slope(std::string(name), input));
    }
    support::for_each_simd_target([&] {
      const Curves curves = evaluate(name, x);
      double worst_value = 0;
      double worst_slope = 0;
      for (std::size_t i = 0; i < x.size(); ++i) {
        const double size = std::max(
            {std::abs(values[i]),
             name.starts_with("gelu") || name == "sine" ? std::abs(x[i] * slopes[i]) : 0, 1e-28});
        worst_value = std::max(worst_value, std::abs(curves.values[i] - values[i]) /
                                                std::ldexp(FLT_EPSILON, std::ilogb(size)));
        worst_slope = std::max(worst_slope, std::abs(curves.slopes[i] - slopes[i]) /
                                                std::max(1.0, std::abs(slopes[i])));
      }
      EXPECT_LE(worst_value, 5) << name;
      EXPECT_LE(worst_slope, 5 * FLT_EPSILON) << name;
    });
  }
}

TEST(Activations, PassNanAndSurviveExtremes) {
  Buffer<float> x{NAN, 0, 200, -200, 1e30F, -1e30F, FLT_MAX, -FLT_MAX};
  x.resize(kLineValues);
  support::for_each_simd_target([&] {
    for (const std::string_view name : elementwise_names()) {
      const Curves curves = evaluate(name, x);
      EXPECT_TRUE(std::isnan(curves.values[0])) << name;
      for (std::size_t i = 1; i < 8; ++i) {
        if (name == "sine" && i > 1) {  // whose phase is lost in the rounding of a large argument
          EXPECT_LE(std::abs(curves.values[i]), 1.001) << x[i];
          continue;
        }
        const auto expected =
            static_cast<float>(support::reference_activation(std::string(name), x[i]));
        EXPECT_FLOAT_EQ(curves.values[i], expected) << name << " of " << x[i];
        EXPECT_FALSE(std::isnan(curves.slopes[i])) << name << " of " << x[i];
      }
    }
  });
}

TEST(Dropout, DropsItsShareIndependentlyAndKeepsTheMean) {
  constexpr Index kSide = 256;
  support::for_each_simd_target([&] {
    Buffer<float> values(kSide * kSide, 1), slopes(values);
    kernels::drop_out({0.25, 42, 0, 0}, {kSide, kSide}, {values.data(), kSide},
                      {slopes.data(), kSide});
    EXPECT_EQ(values, slopes);
    double sum = 0, dropped = 0, beside = 0, below = 0;
    for (Index i = 0; i < kSide * kSide; ++i) {
      sum += values[i];
      if (values[i] != 0) continue;
      ++dropped;
      beside += values[(i + 1) % values.size()] == 0 ? 1 : 0;
      below += values[(i + kSide) % values.size()] == 0 ? 1 : 0;
    }
    EXPECT_NEAR(sum / (kSide * kSide), 1, 0.01);
    EXPECT_NEAR(dropped / (kSide * kSide), 0.25, 0.007);
    EXPECT_NEAR(beside / dropped, 0.25, 0.015);
    EXPECT_NEAR(below / dropped, 0.25, 0.015);
  });
}

}  // namespace
