#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "data/array.hpp"
#include "data/transform.hpp"

namespace mlp {

// Maps a value in the user's units to (transform(value) - offset) / scale, column by column.
class Scaling {
 public:
  // Leaves `columns` columns as they are.
  explicit Scaling(Index columns = 0);
  // Throws unless all are finite and no scale is zero. `transforms` may be empty.
  Scaling(std::vector<double> offset, std::vector<double> scale,
          std::vector<Transform> transforms = {});

  [[nodiscard]] std::span<const double> offset() const { return {offset_.data(), columns_}; }
  [[nodiscard]] std::span<const double> scale() const { return {scale_.data(), columns_}; }
  [[nodiscard]] const std::vector<Transform>& transforms() const { return transforms_; }
  [[nodiscard]] bool is_identity() const { return identity_; }
  [[nodiscard]] bool has_transforms() const { return has_transforms_; }

  bool operator==(const Scaling&) const = default;

  // From the user's units to the network's, and back.
  [[nodiscard]] Expansion expand(Index column, double value) const;
  [[nodiscard]] Expansion expand_inverse(Index column, double scaled) const;

  // Writes the columns that have a Box-Cox transform, with NaN for a value outside its domain.
  template <class T>
  void gather_powers(const ArrayView& from, Index row, T* to) const {
    for (const Index i : powers_) {
      const auto scaled =
          static_cast<T>((transforms_[i].apply(from.at(row, i)) - offset_[i]) * reciprocal_[i]);
      to[i] = scaled + 0 * scaled;
    }
  }
  // Writes all columns in the user's units, and returns whether they are finite.
  template <class From, class To>
  bool scatter_transformed(const From* from, To* to) const {
    bool finite = true;
    for (std::size_t i = 0; i < columns_; ++i) {
      to[i] = static_cast<To>(transforms_[i].invert(from[i] * scale_[i] + offset_[i]));
      finite &= std::isfinite(from[i]) && std::isfinite(to[i]);
    }
    return finite;
  }

  // The affine part as the kernels want it, padded with zeros. float32 data subtracts the offset as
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

  // The same for log and asinh; a kind is an mlp_transform. They are null without transforms.
  struct TransformTables {
    const double* kinds;
    const double* centres;
    const double* reciprocal_widths;
  };
  [[nodiscard]] TransformTables transform_tables() const {
    return {kinds_.data(), centres_.data(), reciprocal_widths_.data()};
  }

 private:
  std::size_t columns_;
  Buffer<double> offset_, scale_, reciprocal_;
  Buffer<float> offset_high_, offset_low_, reciprocal_float_;
  std::vector<Transform> transforms_;
  Buffer<double> kinds_, centres_, reciprocal_widths_;
  std::vector<Index> powers_;
  bool has_transforms_ = false;
  bool identity_ = true;
  bool shifts_ = false;
  bool fits_floats_ = true;
};

}  // namespace mlp
