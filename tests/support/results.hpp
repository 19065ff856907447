// Holding the library's derivatives against the reference's.
#pragma once

#include "support/graphs.hpp"
#include "support/problem.hpp"

namespace support {

inline const Settings kProbeSettings{{"derivative_weight", std::to_string(kDerivativeWeight)}};

// `expected` is the reference's for a probe, and `actual` the library's for `copies` of that.
inline void expect_results(const Results& actual, const Results& expected, int copies,
                           double tolerance) {
  for (const auto& [name, values] : actual) {
    const Numbers& once = expected.at(name);
    const bool is_gradient = name == "host" || name == "gradient";
    Numbers wanted = once;
    for (int copy = 1; copy < copies && !is_gradient && name != "loss"; ++copy)
      wanted.insert(wanted.end(), once.begin(), once.end());
    if (name == "host") {
      for (double& sum : wanted) sum *= copies;
    }
    EXPECT_LT(relative_error(is_gradient ? projected(values) : values, wanted), tolerance) << name;
  }
}

// Runs test(tolerance) with the model in each precision, and leaves it in float32.
template <class Test>
void for_each_precision(const Model& model, const Test& test) {
  for (const auto& [name, tolerance] : {std::pair{"float64", 1e-10}, {"float32", 3e-4}}) {
    SCOPED_TRACE(name);
    ok(mlp_model_set_precision(model.get(), name));
    test(tolerance);
  }
}

}  // namespace support
