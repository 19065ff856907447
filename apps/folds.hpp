// Cross-validation, for `mlp train --folds`.
#pragma once

#include "client/client.hpp"
#include "command.hpp"
#include "json.hpp"

namespace mlp::app {

Flag folds_flag();
// 0 if the flag was not given.
int fold_count(const Arguments& arguments);

// Trains a copy of `start` without each fold of `dataset` in turn, and scores it on that fold.
// Tells the scores on stderr, and returns them. All ranks call it, each with its own rows.
Json cross_validate(const mlp_model* start, const mlp_dataset* dataset,
                    const mlp_dataset* validation, int folds);

}  // namespace mlp::app
