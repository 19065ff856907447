// What "auto" means for training, and which settings go together.
#pragma once

#include "data/source.hpp"
#include "model/model.hpp"
#include "model/options.hpp"
#include "train/group.hpp"

namespace mlp::train {

// `own` with `options` laid over it. Throws if they would change the network, or contradict each
// other.
Settings settings_for(const Network& network, const Settings& own, const Options& options);
// Throws unless a run can take this change of an option while it lasts.
void check_changes_in_run(std::string_view name, std::string_view value);
// Copies the options that describe `network` and its scaling.
void adopt_network_options(const Network& network, const Settings& from, Settings& to);
// Returns whether the rows have derivatives on any process, and throws if `settings` cannot use
// them.
bool check_derivatives_suit(const Settings& settings, const Rows& rows, const Group& group);

// For single steps, and for runs that do not go by libmlp's own tuning.
double usual_rate(const Settings& settings);

// Settles every "auto" of a run on `rows` rows but those that need to see them.
void settle_run(Settings& settings, const Network& network, Index rows, bool has_validation_set);

// Turns what settle_run chose back into "auto".
void unsettle(Settings& settings);

}  // namespace mlp::train
