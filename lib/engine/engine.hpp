// The engine as the rest of libmlp sees it, in either precision.
#pragma once

#include <memory>

#include "engine/step_request.hpp"
#include "plan/plan.hpp"

namespace mlp::engine {

// Threads take whole tiles, whose bounds do not depend on their number, so neither do the results.
struct Execution {
  Index threads = 0;  // at most; 0 leaves it to OpenMP
  EngineChoice engine = EngineChoice::automatic;
};

// Where predictions go; any may be absent.
struct Predictions {
  MutableArray values = {};
  std::int32_t* classes = nullptr;
  double decision_threshold = 0.5;  // for the classes of a binary network
  MutableArray spread = {};
  // With an objective: the sum of the rows' losses, which a NaN row spoils.
  const Objective* objective = nullptr;
  double* loss_sum = nullptr;
};

// Where derivatives by the inputs go, in the user's units; any may be absent. All arrays have the
// same type and no padding, and one row of each holds all that belongs to a sample.
struct Derivatives {
  enum class Product { none, vector_jacobian, jacobian_vector, hessian_vector };

  mlp_type type;
  MutableArray values = {};
  MutableArray jacobian = {};
  MutableArray hessian = {};
  Product product = Product::none;
  ArrayView vectors = {};
  MutableArray products = {};
};

// The derivatives of the host's loss by the predictions and by their Jacobians; one may be absent.
struct HostAdjoints {
  ArrayView values;
  ArrayView jacobian;
};

// Training steps on a team of threads.
class Learner {
 public:
  virtual ~Learner() = default;

  // Plans and takes memory, unless the last request was alike. run() then cannot throw.
  virtual void prepare(const StepRequest& request) = 0;
  virtual Outcome run(const StepRequest& request) = 0;
  // After a request without optimizer state: the gradient of the batch's mean loss. It may be
  // longer than the parameters.
  [[nodiscard]] virtual const Parameters& gradient() const = 0;
  // One step of the optimizer on a gradient from elsewhere. The request's rows are not used.
  virtual void update(const StepRequest& request, const Parameters& gradient) = 0;
  // Adds the gradient of the host's loss to `total`, which is float64.
  virtual void add_host_gradient(const BatchSource& source, const HostAdjoints& adjoints,
                                 Execution execution, Parameters& total) = 0;

  // The split among threads, and the kernels that each layer has used since it was planned.
  [[nodiscard]] virtual std::string describe(const Network& network) const = 0;
};

class Engine {
 public:
  virtual ~Engine() = default;

  // These three take all rows of their source, and return how many came out as NaN.
  virtual Index predict(const BatchSource& source, const Predictions& to,
                        Execution execution) const = 0;
  virtual Index predict_arrays(const Network& network, Index rows, const ArrayView& x,
                               const MutableArray& y, Execution execution) const = 0;
  virtual Index differentiate(const BatchSource& source, const Derivatives& to,
                              Execution execution) const = 0;
  // The weighted sum of the selected rows' losses, with `parameters` in place of the network's own.
  [[nodiscard]] virtual double sum_losses(const BatchSource& source, const Selection& rows,
                                          const Parameters& parameters, const Objective& objective,
                                          Execution execution) const = 0;

  // Adds the Gauss-Newton matrix of those losses, which must be squared errors, to the lower
  // triangle of `sum`. The parameters are in their public order.
  virtual void add_gauss_newton(const BatchSource& source, const Selection& rows,
                                const Parameters& parameters, const Objective& objective,
                                Execution execution, MatrixView<double> sum) const = 0;

  // A learner makes its own plans, unless a test gives it one.
  [[nodiscard]] virtual std::unique_ptr<Learner> make_learner(std::optional<Plan> plan) const = 0;

  // Over the first `count` values, a multiple of kLineValues.
  [[nodiscard]] virtual double dot(const Parameters& first, const Parameters& second,
                                   Index count) const = 0;
  // to = first + factor * second
  virtual void add_scaled(const Parameters& first, double factor, const Parameters& second,
                          Parameters& to, Index count) const = 0;
};

const Engine& float32_engine();
const Engine& float64_engine();

inline const Engine& engine_for(Precision precision) {
  return precision == Precision::float32 ? float32_engine() : float64_engine();
}

// The caller's array as rows that need no binding.
inline BatchSource plain_source(const Network& network, Index rows, const ArrayView& x) {
  static const Binding direct;
  return {network, direct, {rows, x, {}, {}}};
}

}  // namespace mlp::engine
