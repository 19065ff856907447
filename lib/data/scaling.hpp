#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"

namespace mlp {

// Maps a value in the user's units to (value - offset) / scale, one pair a column.
class Scaling {
 public:
  // Leaves `columns` columns as they are.
  explicit Scaling(Index columns = 0);
  // Throws unless all are finite and no scale is zero.
  Scaling(std::vector<double> offset, std::vector<double> scale);

  [[nodiscard]] std::span<const double> offset() const { return {offset_.data(), columns_}; }
  [[nodiscard]] std::span<const double> scale() const { return {scale_.data(), columns_}; }
  [[nodiscard]] bool is_identity() const { return identity_; }

  // The same map as the kernels want it, padded with zeros. float32 data subtracts the offset as
  // two floats, which loses nothing, in half the time of a conversion to float64.
  struct Tables {
    const double* offset;
    const double* scale;
    const double* reciprocal;
    const float* offset_high;
    const float* offset_low;
    const float* reciprocal_float;
    bool shifts;       // some offset is not zero
    bool fits_floats;  // the float tables neither overflow nor underflow
  };
  [[nodiscard]] Tables tables() const {
    return {offset_.data(),
            scale_.data(),
            reciprocal_.data(),
            offset_high_.data(),
            offset_low_.data(),
            reciprocal_float_.data(),
            shifts_,
            fits_floats_};
  }

 private:
  std::size_t columns_;
  Buffer<double> offset_, scale_, reciprocal_;
  Buffer<float> offset_high_, offset_low_, reciprocal_float_;
  bool identity_ = true;
  bool shifts_ = false;
  bool fits_floats_ = true;
};

}  // namespace mlp
