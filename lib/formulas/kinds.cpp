#include "formulas/kinds.hpp"

#include <limits>

namespace mlp {
namespace {

// As in PyTorch; 0 for an activation without one parameter.
double usual_alpha(ActivationKind kind) {
  if (kind == ActivationKind::leaky_relu) return 0.01;
  return kind == ActivationKind::elu || kind == ActivationKind::sine ? 1 : 0;
}

double parse_bound(const std::string& text) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (text == "inf" || text == "-inf") return text == "inf" ? kInfinity : -kInfinity;
  return parse_real(text);
}

}  // namespace

Activation Activation::parse(std::string_view text) {
  const std::vector<std::string> parts = list_items(text, ':');
  const auto kind = parse_name<ActivationKind>(parts[0]);
  if (kind == ActivationKind::clip) {
    if (parts.size() != 3) fail(MLP_ERROR_ARGUMENT, "clip takes two bounds, as in clip:0:inf");
    const Activation clip{kind, parse_bound(parts[1]), parse_bound(parts[2])};
    if (clip.alpha >= clip.beta)
      fail(MLP_ERROR_ARGUMENT, "'", text, "' leaves no room between its bounds");
    return clip;
  }
  if (parts.size() == 1) return {kind, usual_alpha(kind)};
  if (usual_alpha(kind) == 0) fail(MLP_ERROR_ARGUMENT, name_of(kind), " takes no parameter");
  if (parts.size() > 2) fail(MLP_ERROR_ARGUMENT, name_of(kind), " takes one parameter");
  const double alpha = parse_real(parts[1]);
  if (alpha < -1e6 || alpha > 1e6 || (kind == ActivationKind::sine && alpha == 0))
    fail(MLP_ERROR_ARGUMENT, "'", text, "' is out of range");
  return {kind, alpha};
}

std::string Activation::name() const {
  if (kind == ActivationKind::clip) return concat("clip:", alpha, ":", beta);
  return alpha == usual_alpha(kind) ? std::string(name_of(kind))
                                    : concat(name_of(kind), ":", alpha);
}

}  // namespace mlp
