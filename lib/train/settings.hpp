// Which settings go together, and which may change.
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

}  // namespace mlp::train
