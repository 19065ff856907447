#include "engine/engine.hpp"

#include "engine/derivatives.hpp"
#include "engine/gauss_newton.hpp"
#include "engine/learner.hpp"
#include "engine/predict.hpp"
#include "kernels/row.hpp"
#include "plan/routing.hpp"

namespace mlp::engine {
namespace {

class RealEngine final : public Engine {
 public:
  Index predict(const BatchSource& source, const Predictions& to,
                Execution execution) const override {
    return engine::predict(source, to, execution);
  }

  Index predict_arrays(const Network& network, Index rows, const ArrayView& x,
                       const MutableArray& y, Execution execution) const override {
    if (rows > kFewRows || execution.engine == EngineChoice::blas ||
        !kernels::fits_predict_row(network.graph))
      return engine::predict(plain_source(network, rows, x), {y}, execution);
    if (rows == 1) return kernels::predict_row(network, x, y) ? 0 : 1;
    Index nan_rows = 0;
    for (Index row = 0; row < rows; ++row)
      nan_rows += kernels::predict_row(network, x.from(row), y.from(row)) ? 0 : 1;
    return nan_rows;
  }

  Index differentiate(const BatchSource& source, const Derivatives& to,
                      Execution execution) const override {
    return engine::differentiate(source, to, execution);
  }

  [[nodiscard]] double sum_losses(const BatchSource& source, const Selection& rows,
                                  const Parameters& parameters, const Objective& objective,
                                  Execution execution) const override {
    return engine::sum_losses(source, rows, parameters.data<Real>(), objective, execution);
  }

  void add_gauss_newton(const BatchSource& source, const Selection& rows,
                        const Parameters& parameters, const Objective& objective,
                        Execution execution, MatrixView<double> sum) const override {
    engine::add_gauss_newton(source, rows, parameters.data<Real>(), objective, execution, sum);
  }

  [[nodiscard]] std::unique_ptr<Learner> make_learner(std::optional<Plan> plan) const override {
    return engine::make_learner(plan);
  }

  [[nodiscard]] double dot(const Parameters& first, const Parameters& second,
                           Index count) const override {
    return kernels::dot(first.data<Real>(), second.data<Real>(), count);
  }

  void add_scaled(const Parameters& first, double factor, const Parameters& second, Parameters& to,
                  Index count) const override {
    kernels::add_scaled({1, count}, {first.data<Real>(), 0}, static_cast<Real>(factor),
                        {second.data<Real>(), 0}, {to.data<Real>(), 0});
  }
};

// Never destroyed, so that a host may predict from its own static destructors.
union Holder {
  constexpr Holder() : engine() {}
  ~Holder() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  RealEngine engine;
};
constinit const Holder kHolder;

}  // namespace

#ifdef MLP_IN_FLOAT64
const Engine& float64_engine() { return kHolder.engine; }
#else
const Engine& float32_engine() { return kHolder.engine; }
#endif

}  // namespace mlp::engine
