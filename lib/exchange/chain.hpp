// Collects a foreign model's steps, in order, into dense layers and scalings.
#pragma once

#include <span>
#include <string_view>

#include "exchange/network.hpp"

namespace mlp::exchange {

// SELU is kSeluGain times an ELU with this alpha.
constexpr double kSeluAlpha = 1.6732632423543772;
constexpr double kSeluGain = 1.0507009873554805;

// Maps one unit's x to (x - centre) * gain + shift. The centre is kept apart from the shift so
// that an offset such as 1e9 reaches the model's scaling without rounding.
struct UnitMap {
  double centre = 0;
  double gain = 1;
  double shift = 0;

  [[nodiscard]] UnitMap then(const UnitMap& next) const;
  [[nodiscard]] double at_zero() const { return shift - centre * gain; }
  // The x that gives `value`.
  [[nodiscard]] double inverse(double value) const { return centre + (value - shift) / gain; }
  bool operator==(const UnitMap&) const = default;
};

// Batch normalisation as it acts after training. The four lists are equally long.
std::vector<UnitMap> batch_normalisation(std::span<const double> gamma,
                                         std::span<const double> beta, std::span<const double> mean,
                                         std::span<const double> variance, double epsilon);

// Maps before the first layer become the input scaling and maps after the last the output scaling;
// those in between are folded into the weights next to them.
class Chain {
 public:
  explicit Chain(Index inputs);

  [[nodiscard]] Index width() const { return std::ssize(pending_); }

  // One map for each unit, or one for all.
  void map(std::span<const UnitMap> maps);
  void multiply(double factor);
  // `weight` is (outputs, width()). Without a `bias`, a shift that follows at once is taken as one.
  void dense(Floats weight, Index outputs, Floats bias);
  // One of libmlp's activations, or "log_softmax", "selu" or "celu".
  void activate(std::string_view name, std::optional<double> alpha = {});
  // A leaky ReLU with a slope for each unit; they must all be the same.
  void parametric_relu(std::span<const double> slopes);

  Network finish() &&;

 private:
  void scale_inputs();
  void add_identity_layer();

  Network network_;
  std::vector<UnitMap> pending_;  // of the latest layer's outputs, and not yet folded in
  bool awaits_bias_ = false;
  Index identity_weights_ = 0;
};

// Moves the output scaling into the last layer, which must have no activation.
void fold_output_scaling(Network& network);

}  // namespace mlp::exchange
