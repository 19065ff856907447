// Every setting of a network and its training. Names, defaults and ranges are in options.cpp.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "network/network.hpp"

namespace mlp {

enum class Init { he, glorot, lecun, unit_uniform, siren };
enum class Schedule { constant, step, cosine, plateau, quadratic };
enum class Order { shuffled, sequential, sampled };
enum class ToleranceScope { epoch, sample };
enum class ScaleMethod { none, byte, standard, minmax, robust };
enum class EngineChoice { automatic, blas };
enum class Recipe { none, minibatch_sampled, minibatch_sequential, per_sample };

Names names_of(Init);
Names names_of(Schedule);
Names names_of(Order);
Names names_of(ToleranceScope);
Names names_of(ScaleMethod);
Names names_of(EngineChoice);
Names names_of(Recipe);

struct ClassWeights {
  bool balanced = false;
  std::vector<double> given;  // one a class, or none
};

// How one side is scaled: "minmax", "log" or "rho=log,T=log". Transforms come before the method.
struct ScaleSpec {
  ScaleMethod method = ScaleMethod::standard;
  Transform for_all = {};  // the numeric columns that are not listed
  std::vector<std::pair<std::string, Transform>> by_column = {};  // by name, or by number from 0

  [[nodiscard]] bool is_none() const { return *this == ScaleSpec{ScaleMethod::none}; }
  bool operator==(const ScaleSpec&) const = default;
};

// An empty optional is "auto": it is settled when the model is created or its run starts.
struct Settings {
  Recipe recipe{};

  std::optional<Task> task;
  std::optional<std::vector<Index>> hidden;
  std::optional<std::vector<Activation>> activation;  // one for all hidden layers, or one each
  std::optional<Activation> output_activation;
  Index residual{};
  bool layer_norm{};
  std::optional<Index> members;
  Precision precision{};
  std::optional<Init> init;

  std::optional<Loss> loss;
  double label_smoothing{};
  double huber_delta{};
  ClassWeights class_weights;
  std::optional<double> derivative_weight;

  Optimizer optimizer{};
  std::optional<double> lr;
  double momentum{};
  bool nesterov{};
  std::optional<double> beta1;
  std::optional<double> beta2;
  std::optional<double> epsilon;
  Index lbfgs_memory{};

  std::optional<Schedule> schedule;
  double decay_factor{};
  Index decay_every{};
  Index warmup{};
  double min_lr{};

  double dropout{};
  double l2{};
  std::optional<double> weight_decay;
  double clip{};

  std::optional<Index> batch;
  std::optional<Index> epochs;
  Order order{};
  bool drop_last{};
  std::optional<double> validation;
  std::optional<Index> patience;
  double min_improvement{};
  double tolerance{};
  ToleranceScope tolerance_scope{};

  std::optional<ScaleSpec> scale;
  std::optional<ScaleSpec> target_scale;

  double effort{};
  std::int64_t seed{};
  Index threads{};
  EngineChoice engine{};

  // The options whose "auto" the latest run settled. Resuming it keeps their values; any other
  // training chooses afresh.
  std::set<std::string> chosen_automatically;

  [[nodiscard]] std::optional<ScaleSpec>& scale_of(mlp_side side) {
    return side == MLP_INPUTS ? scale : target_scale;
  }
  [[nodiscard]] const std::optional<ScaleSpec>& scale_of(mlp_side side) const {
    return side == MLP_INPUTS ? scale : target_scale;
  }
};

}  // namespace mlp
