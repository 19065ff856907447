#include "formulas/kinds.hpp"

namespace mlp {
namespace {

// PyTorch's defaults; 0 for an activation without a parameter.
float usual_alpha(ActivationKind kind) {
  if (kind == ActivationKind::leaky_relu) return 0.01F;
  return kind == ActivationKind::elu ? 1.0F : 0.0F;
}

}  // namespace

Activation Activation::parse(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto kind = parse_name<ActivationKind>(text.substr(0, colon));
  if (colon == std::string_view::npos) return {kind, usual_alpha(kind)};
  if (usual_alpha(kind) == 0) fail(MLP_ERROR_ARGUMENT, name_of(kind), " takes no parameter");
  const double alpha = parse_real(text.substr(colon + 1));
  if (alpha < -1e6 || alpha > 1e6) fail(MLP_ERROR_ARGUMENT, "'", text, "' is out of range");
  return {kind, static_cast<float>(alpha)};
}

std::string Activation::name() const {
  return alpha == usual_alpha(kind) ? std::string(name_of(kind))
                                    : concat(name_of(kind), ":", alpha);
}

}  // namespace mlp
