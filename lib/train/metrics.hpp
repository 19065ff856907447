// How well a model does on a dataset; <mlp/predict.h> names the figures.
#pragma once

#include <map>

#include "model/model.hpp"
#include "network/batch_source.hpp"

namespace mlp::train {

class Metrics {
 public:
  Metrics(const Model& model, const Dataset& dataset, Index threads);

  [[nodiscard]] Index skipped_rows() const { return skipped_; }
  // Throws for a figure that the task does not have.
  [[nodiscard]] double get(std::string_view name, Index index) const;
  void confusion(std::int64_t* counts, Index classes) const;

 private:
  struct Errors {
    double count = 0;
    double squared = 0;
    double mean = 0;    // of the targets
    double spread = 0;  // their squared distances from it

    void add(double target, double predicted);
  };
  // For one class, or one output.
  struct Tally {
    Index hits = 0;
    Index predicted = 0;
    Index actual = 0;
    Errors values;
    double absolute_error = 0;
    double largest_error = 0;
    // Over the targets other than 0.
    double largest_relative_error = 0;
    double smallest_target = std::numeric_limits<double>::infinity();
    double largest_target = 0;
    std::vector<float> relative_errors;  // of every sample_step_-th row
    std::vector<Errors> derivatives;     // by each input
  };

  void add_class(Index actual, Index predicted);
  void add_outputs(const double* targets, const double* outputs, double threshold);
  void add_derivatives(const BatchSource& source, Index row, const double* jacobian);
  [[nodiscard]] double figure(std::string_view name, const Tally& tally) const;

  Task task_;
  Index sample_step_ = 1;
  Index rows_ = 0;
  Index skipped_ = 0;
  Index right_rows_ = 0;
  double loss_sum_ = 0;
  std::vector<Tally> tallies_;
  std::map<std::pair<Index, Index>, Index> mistakes_;  // by actual and predicted class
};

}  // namespace mlp::train
