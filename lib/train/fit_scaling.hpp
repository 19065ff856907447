// Choosing a network's scaling from its rows.
#pragma once

#include "model/model.hpp"
#include "train/subset.hpp"

namespace mlp::train {

// The transforms that `spec` gives each input or output. Throws if it names a column that is not
// there.
std::vector<Transform> transforms_of(const ScaleSpec& spec, const Network& network, mlp_side side);

// Fixes each side of the scaling that is not final, and checks the rows against those that are.
// `inputs` are the rows' statistics without transforms; they also widen the inputs' range.
void fit_scaling(Network& network, Settings& settings, const Subset& rows, const Statistics& inputs,
                 const Group& group);

// Lets fit_scaling() give a standard scaling to the sides of a trained network that have no
// transforms.
void reopen_scaling(Network& network, Settings& settings);

// An input that never varied teaches its weights nothing, so their random start must not be left to
// act when it does vary.
void silence_constant_inputs(Network& network, const Statistics& inputs);

// Whether the rows are bytes that share one scale, as pixels do.
bool holds_images(const Subset& rows, const Statistics& inputs, const Group& group);

constexpr Index kRowsForScaling = 256;

// For single steps, whose first batch may be a single row: scales the sides that are not final by
// all rows so far, and makes them final at kRowsForScaling.
void refine_scaling(Network& network, Training& training, const Subset& batch, const Group& group);

// Throws, with the place, if a row is outside the domain of a transform that the network has or
// will get.
void check_domains(const Subset& rows, const Settings& settings, const Group& group);

}  // namespace mlp::train
