// What is learnt from the rows before the first step: fill values, scaling, ranges and weighting.
#pragma once

#include "train/subset.hpp"

namespace mlp::train {

// For each input of the network, or each target, over the whole group.
struct Statistics {
  std::vector<double> mean;
  std::vector<double> deviation;
  std::vector<double> minimum;
  std::vector<double> maximum;
};

// Gives each column without a fill value, but with gaps, its mean or its commonest category.
void fit_fills(Model& model, const Subset& training, const Group& group);

// Throws, with the place, if a feature is not a finite number.
Statistics survey_inputs(const Model& model, const Subset& subset, const Group& group);

// How far the means of `some` lie from those of `all`, in the latter's deviations.
double distance_between(const Statistics& some, const Statistics& all);

// Sets each side's scaling that is not final, and widens the inputs' range.
void fit_scaling(Model& model, const Subset& training, const Statistics& inputs,
                 const Group& group);

// The weight of each class that the settings ask for; none if all count alike.
std::vector<double> class_weights(const Model& model, const Subset& training, const Group& group);

// Makes the rows' weights average 1, so that the loss is their weighted mean.
void normalise_weights(Subset& subset, std::vector<double> class_weights, const Group& group);

}  // namespace mlp::train
