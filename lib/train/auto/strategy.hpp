// A way to fill in the options that are "auto". The search varies it; without a search it stays as
// it is here.
#pragma once

#include "model/model.hpp"

namespace mlp::train {

struct Strategy {
  // The network. Without a depth, it is the usual one for the inputs.
  std::optional<Index> depth = std::nullopt;
  Index width = 0;
  ActivationKind activation = ActivationKind::relu;
  double frequency = 0;  // of a sine in the first hidden layer; 0 for none

  // The run. The numbers multiply what suits most tables of its size.
  Optimizer optimizer = Optimizer::adamw;
  double rate = 1;
  double decay = 1;
  double length = 1;
  bool fits_closely = false;  // to data without noise, with a length that goes by samples
  bool is_measured = false;   // on held-out rows, so that it needs none of its own to stop by

  // The scaling.
  bool scales_plainly = false;  // standard scaling for the inputs, where robust scaling differs
  bool weighs_inputs = false;   // by how much an earlier trial used them
  bool rescales = false;        // a trained network, whose new rows lie far from its old ones

  bool operator==(const Strategy&) const = default;
};

// The strategy for a run without a search.
Strategy usual_strategy(const Training& training);

// Whether the options leave nothing to find out: a recipe, or all of the network, the optimizer,
// the rate, the batch and the epochs.
bool is_fully_given(const Training& training);

// Whether training may still replace the network by one of another shape.
bool has_open_shape(const Training& training);
// Does that, for the options of the shape that were "auto". The scaling and the names stay.
void reshape(Network& network, Training& training, const Strategy& strategy);

// Settles every other "auto" of a run on `rows` rows, but those that need to see them.
void settle_run(Training& training, const Network& network, const Strategy& strategy, Index rows,
                bool has_validation_set);

// Turns what settle_run chose back into "auto".
void unsettle(Settings& settings);

// For single steps, and for runs that are fully given.
double usual_rate(const Settings& settings);

// Whether the rate falls to 0 at the last epoch. Under other schedules nothing that is chosen
// depends on the epochs, so that a run which is resumed with more of them equals a longer one.
inline bool runs_out(Schedule schedule) {
  return schedule == Schedule::cosine || schedule == Schedule::quadratic;
}

// The epochs of a strategy's run.
Index planned_epochs(const Strategy& strategy, const Network& network, Index rows);

}  // namespace mlp::train
