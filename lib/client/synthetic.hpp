// Made-up work for timing a network of any shape.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <vector>

#include "client/client.hpp"

namespace mlp::client {

// Normal inputs. Each target is the sine of a mix of a few of them, and a row's label is its
// largest target, so that a network has something to learn and its activations look as they do in
// practice.
struct SyntheticRows {
  SyntheticRows(std::int64_t rows, std::int64_t inputs, std::int64_t outputs, bool labelled)
      : x(rows * inputs),
        y(rows * outputs),
        labels(rows),
        dataset(make<Dataset>(mlp_dataset_create, MLP_FLOAT32, rows, x.data(), inputs, inputs)) {
    std::minstd_rand random(1);
    std::generate(x.begin(), x.end(), [&, normal = std::normal_distribution<float>()]() mutable {
      return normal(random);
    });
    for (std::int64_t row = 0; row < rows; ++row) {
      const auto input = [&](std::int64_t column) { return x[row * inputs + column % inputs]; };
      float* const targets = &y[row * outputs];
      for (std::int64_t i = 0; i < outputs; ++i)
        targets[i] = std::sin(0.7F * (input(i) - input(3 * i + 1)));
      labels[row] =
          static_cast<std::int32_t>(std::max_element(targets, targets + outputs) - targets);
    }
    check(labelled
              ? mlp_dataset_set_labels(dataset.get(), labels.data(), outputs)
              : mlp_dataset_set_targets(dataset.get(), MLP_FLOAT32, y.data(), outputs, outputs));
  }

  std::vector<float> x, y;
  std::vector<std::int32_t> labels;
  Dataset dataset;
};

// For one sample through layers of these widths, inputs first, with zeros counted as work.
inline double forward_flops(std::span<const std::int64_t> widths) {
  double flops = 0;
  for (std::size_t i = 1; i < widths.size(); ++i)
    flops += 2 * static_cast<double>(widths[i - 1] * widths[i]);
  return flops;
}

// Three products a layer, but the first sends nothing back.
inline double training_flops(std::span<const std::int64_t> widths) {
  return 3 * forward_flops(widths) - forward_flops(widths.first(2));
}

// The option "hidden" for these widths.
inline std::string hidden_option(std::span<const std::int64_t> widths) {
  std::string text;
  for (std::size_t i = 1; i + 1 < widths.size(); ++i)
    text += (i > 1 ? "," : "") + std::to_string(widths[i]);
  return text.empty() ? "none" : text;
}

}  // namespace mlp::client
