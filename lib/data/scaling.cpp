#include "data/scaling.hpp"

#include <cmath>

#include "core/error.hpp"

namespace mlp {

Scaling::Scaling(Index columns)
    : Scaling(std::vector<double>(columns, 0.0), std::vector<double>(columns, 1.0)) {}

Scaling::Scaling(std::vector<double> offset, std::vector<double> scale,
                 std::vector<Transform> transforms)
    : columns_(offset.size()), transforms_(std::move(transforms)) {
  transforms_.resize(columns_);
  if (scale.size() != columns_) {
    fail(MLP_ERROR_ARGUMENT, "a scaling has ", columns_, " offsets but ", scale.size(), " scales");
  }
  const Index size = padded(std::ssize(offset));
  for (auto* table : {&offset_, &scale_, &reciprocal_}) table->resize(size);
  for (auto* table : {&offset_high_, &offset_low_, &reciprocal_float_}) table->resize(size);

  constexpr double kFloatLimit = 1e30;  // well inside float32, either way
  for (std::size_t i = 0; i < columns_; ++i) {
    if (!std::isfinite(offset[i]) || !std::isnormal(scale[i])) {
      fail(MLP_ERROR_ARGUMENT, "column ", i, " cannot be scaled with offset ", offset[i],
           " and scale ", scale[i]);
    }
    offset_[i] = offset[i];
    scale_[i] = scale[i];
    reciprocal_[i] = 1 / scale[i];
    shifts_ |= offset[i] != 0;
    identity_ &= offset[i] == 0 && scale[i] == 1 && transforms_[i].is_none();
    if (!transforms_[i].is_none()) {
      has_transforms_ = true;
      for (auto* table : {&kinds_, &centres_, &reciprocal_widths_}) table->resize(size);
      kinds_[i] = transforms_[i].kind;
      centres_[i] = transforms_[i].centre;
      reciprocal_widths_[i] = 1 / transforms_[i].width;
      if (transforms_[i].kind == MLP_TRANSFORM_POWER) powers_.push_back(static_cast<Index>(i));
    }
    fits_floats_ &=
        std::max({std::abs(offset[i]), std::abs(scale[i]), std::abs(reciprocal_[i])}) < kFloatLimit;
    if (!fits_floats_) continue;
    offset_high_[i] = static_cast<float>(offset[i]);
    offset_low_[i] = static_cast<float>(offset[i] - static_cast<double>(offset_high_[i]));
    reciprocal_float_[i] = static_cast<float>(reciprocal_[i]);
  }
}

Expansion Scaling::expand(Index column, double value) const {
  const Expansion inner = transforms_[column].expand(value);
  const double factor = reciprocal_[column];
  return {(inner.value - offset_[column]) * factor, inner.slope * factor, inner.curvature * factor};
}

Expansion Scaling::expand_inverse(Index column, double scaled) const {
  const double factor = scale_[column];
  const Expansion outer = transforms_[column].expand_inverse(scaled * factor + offset_[column]);
  return {outer.value, outer.slope * factor, outer.curvature * factor * factor};
}

}  // namespace mlp
