// What is learnt from the rows before the first step, over the whole group.
#pragma once

#include "model/settings.hpp"
#include "model/state.hpp"
#include "train/subset.hpp"

namespace mlp::train {

// Gives each column without a fill value, but with gaps, its mean or its commonest category.
void fit_fills(Network& network, const Subset& training, const Group& group);

// The rows of `dataset` that count, once they are checked and the network has fills for their gaps.
Subset checked_rows(Network& network, const Dataset& dataset, Loss loss, const Group& group,
                    const char* what);

// After `transforms`, which may be none. Throws, with the place, for a value that is not finite or
// is outside its transform's domain.
Statistics statistics_of(const Subset& subset, mlp_side side, std::span<const Transform> transforms,
                         const Group& group);
// Of the rows of both.
Statistics merged(const Statistics& first, const Statistics& second);
// Whether a column varies by more than the rounding of its values.
bool varies(const Statistics& all, Index column);
// Whether it holds only 0 and 1.
bool is_indicator(const Statistics& all, Index column);
// How far the means of `some` lie from those of `all`, in the latter's deviations.
double distance_between(const Statistics& some, const Statistics& all);

// Above 0. It depends on the values of the rows, but not on their order, type or process.
Index hash_of(const Subset& subset, const Group& group);

// The weight that makes the derivatives' spread count as much as the targets', in the network's
// units.
double balanced_derivative_weight(const Subset& subset, const Group& group);

// The weight of each class that `asked` stands for; none if all count alike.
std::vector<double> class_weights(const ClassWeights& asked, const Subset& training,
                                  const Group& group);
// Makes the rows' weights average 1, so that the loss is their weighted mean.
void normalise_weights(Subset& subset, std::vector<double> class_weights, const Group& group);

}  // namespace mlp::train
