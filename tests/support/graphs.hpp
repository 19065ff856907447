// Graphs written as text, random ones, and everything that can be differentiated on them.
#pragma once

#include <array>
#include <map>

#include "client/client.hpp"
#include "support/reference.hpp"

namespace support {

// Each node is its kind, its sources and its constants, as in "dense 0 5 tanh; layer_norm 1 1e-5;
// add 1 2 0.5; multiply 1 3; activation 4 relu; select 5 0 3; affine 6 2 2 0 1; concatenate 0 7".
mlp::client::Graph graph_of(std::int64_t inputs, const std::string& nodes);

// A float64 model of that graph with these transforms, as the digits of mlp_transform, and with a
// scaling. All take inputs and targets above 0.
mlp::client::Model model_of(const std::string& nodes, const std::string& input_transforms,
                            const std::string& output_transforms);

// Has every kind of node but an ensemble's mean, and 2 outputs. It takes 3 inputs.
inline const std::string kEveryNode =
    "dense 0 4 tanh; layer_norm 1 0.01; dense 2 4 silu; add 1 3 0.7; dense 0 4 sigmoid; "
    "multiply 4 5; activation 6 mish; select 7 3 0 3; affine 8 2 -1 0.5 0.1 0.2 0.3; "
    "concatenate 9 0; dense 10 2 identity";

// Rows, with all that the calls take besides a model.
struct Probe {
  std::int64_t rows = 0;
  Numbers x;
  Numbers direction;             // of the inputs, for jvp and hvp
  Numbers dy, djacobian;         // a host's adjoints; dy also serves vjp
  Numbers targets, derivatives;  // to train on, with some NaN

  static constexpr std::array kArrays{&Probe::x,         &Probe::direction, &Probe::dy,
                                      &Probe::djacobian, &Probe::targets,   &Probe::derivatives};

  // `count` rows from `first` on, going round and round these.
  [[nodiscard]] Probe cycled(std::int64_t first, std::int64_t count) const;
  // Over this probe's arrays.
  [[nodiscard]] mlp::client::Dataset dataset(const mlp_model* model) const;
};

// Its rows keep clear of the kinks of the model's activations.
Probe random_probe(const mlp_model* model, std::int64_t rows, unsigned seed);

struct RandomModel {
  explicit RandomModel(unsigned seed);

  std::string nodes;
  mlp::client::Model model;  // in float64, with weights that float32 holds exactly
};

constexpr double kDerivativeWeight = 0.3;

// For each row: "y", "jacobian", "hessian", "jvp", "vjp" and "hvp". By the parameters: "host", the
// gradient of dy . y + djacobian . jacobian. For a regression also the training "loss", and its
// "gradient".
using Results = std::map<std::string, Numbers>;

Results row_results(const mlp_model* model, const Probe& probe);
// `trainer` must have kDerivativeWeight.
Results gradient_results(const mlp_model* model, mlp_trainer* trainer, const Probe& probe);

// The same from a naive evaluation on hyper-dual numbers, which reads the model through the C API.
// Its two gradients are only their products with a few fixed directions, as from projected().
Results reference_results(const mlp_model* model, const Probe& probe);
Numbers projected(const Numbers& gradient);
// How near the input of any activation comes to a kink.
double distance_from_kink(const mlp_model* model, const Numbers& row);

}  // namespace support
