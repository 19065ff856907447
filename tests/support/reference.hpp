// A naive network in double precision, written from the textbook, to hold the engine against.
#pragma once

#include <mlp/mlp.h>

#include <cstdint>
#include <string>
#include <vector>

namespace support {

using Numbers = std::vector<double>;

double reference_activation(const std::string& name, double x);
double reference_slope(const std::string& name, double x);

struct Reference {
  // Copies the model's shape, loss and weights, but not its scaling.
  explicit Reference(const mlp_model* model);

  std::vector<std::int64_t> widths;
  std::vector<std::string> activations;
  std::string loss_name;
  Numbers parameters;  // in the order of mlp_model_get_parameters

  // Arrays are row-major, with any number of rows.
  [[nodiscard]] Numbers predict(const Numbers& x) const;
  // The mean loss. `gradient`, if given, gets its derivative by backpropagation.
  double loss(const Numbers& x, const Numbers& targets, Numbers* gradient = nullptr) const;
  // The mean loss's derivative along `direction`, by central differences.
  [[nodiscard]] double slope_along(const Numbers& direction, const Numbers& x,
                                   const Numbers& targets) const;
  // How near to zero the input of any hidden unit comes. At a kink, rounding decides the slope.
  [[nodiscard]] double distance_from_kink(const Numbers& x) const;

 private:
  // The inputs of each layer's activation, for one row.
  [[nodiscard]] std::vector<Numbers> sums(const double* row) const;
};

// Seeded values that float32 holds exactly: normal, but for a share of zeros.
Numbers random_numbers(std::int64_t count, unsigned seed, double zeros = 0);

// The largest difference, as a share of the largest expected value; infinite if any is NaN.
double relative_error(const Numbers& actual, const Numbers& expected);

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

Numbers parameters_of(const mlp_model* model);

}  // namespace support
