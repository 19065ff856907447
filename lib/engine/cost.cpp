#include "engine/cost.hpp"

#include <array>

#include "kernels/machine.hpp"

namespace mlp::engine {
namespace {

// In cycles; a line is kLineFloats values. Traffic between cores is priced as between two chiplets,
// since a thread may land anywhere, and a wrong split costs more than a missed one.
constexpr double kSweepLine = 8;       // an activation and its derivative, or a gather
constexpr double kCrossCoreLine = 24;  // reading what another core has just written
constexpr double kBeyondL2Line = 2.5;  // each pass over a line that the L2 cache cannot keep
constexpr double kBarrier = 3000;      // with the wait for the first lines after it
constexpr double kLayerCalls = 300;    // the fixed cost of a layer's kernels, for each tile

double lines(Index floats) { return static_cast<double>(ceil_div(floats, kLineFloats)); }

class CostModel {
 public:
  CostModel(const Model& model, const Plan& plan) : topology_(model.topology), plan_(plan) {
    const Settings& settings = model.settings;
    const bool adaptive = settings.optimizer != Optimizer::sgd;
    arrays_ = adaptive ? 3 : (settings.momentum > 0 ? 2 : 1);
    const auto row_groups = static_cast<double>(plan.row_groups);
    const double gradient = plan.row_groups > 1 || plan.tiles > 1 ? 1 : 0;
    const double kept = 1 + gradient + (arrays_ - 1) / row_groups;
    const double resident = kept * lines(topology_.storage_size()) / groups_;
    const double missed =
        std::max(0.0, 1 - lines(kernels::l2_cache_bytes() / Index{sizeof(float)}) / resident);
    weight_line_ = 3 * tiles_ + (adaptive ? 6 : arrays_) / row_groups +
                   missed * kBeyondL2Line * (kept + 2 * tiles_);
    // Gradients go to a slice's owner and weights come back; each write first recalls its line.
    weight_line_ += 3 * kCrossCoreLine * (row_groups - 1) / row_groups;
  }

  // Every share gathers and scores all of its rows.
  [[nodiscard]] double fixed() const {
    return rows_ * kSweepLine * (lines(topology_.inputs()) / 2 + 2 * lines(topology_.outputs())) +
           (plan_.row_groups > 1 ? 2 * kBarrier : 0);
  }

  // The layer's own work, and the exchanges between it and the one before.
  [[nodiscard]] double layer(Index index, bool by_inputs, bool after_by_inputs) const {
    const Layer& shape = topology_.layers()[index];
    Division division{plan_.division.groups};
    division.by_inputs[index] = by_inputs;
    if (index > 0) division.by_inputs[index - 1] = after_by_inputs;
    double cycles = 0;
    for (const Index group : {Index{0}, division.groups / 2, division.groups - 1}) {
      const Block block = division.block(topology_, index, group);
      const double own = static_cast<double>(block.inputs.size()) * lines(block.outputs.size());
      cycles =
          std::max(cycles, own * (weight_line_ + rows_ * product_line_ * (index == 0 ? 2 : 3)) +
                               rows_ * kSweepLine * lines(block.outputs.size()));
    }
    cycles += tiles_ * kLayerCalls;
    if (division.groups == 1) return cycles;

    const double others = groups_ - 1;
    const double pieces = others / groups_;
    if (by_inputs) {
      cycles += exchange(shape.outputs, others);
      return cycles + (index > 0 && after_by_inputs ? exchange(shape.inputs, pieces) : 0);
    }
    // The hardware prefetcher drags the neighbour's lines of a shared panel back and forth.
    if (!division.splits_at_panels(shape)) {
      cycles += static_cast<double>(shape.inputs) * lines(shape.outputs) / groups_ * arrays_ *
                kCrossCoreLine;
    }
    if (index + 1 == std::ssize(topology_.layers())) cycles += exchange(shape.outputs, pieces);
    if (index > 0)
      cycles +=
          after_by_inputs ? exchange(shape.inputs, others) : 2 * exchange(shape.inputs, pieces);
    return cycles;
  }

 private:
  // Each share reads `times` the tile's `columns` from the others.
  [[nodiscard]] double exchange(Index columns, double times) const {
    return tiles_ * kBarrier + rows_ * lines(columns) * times * kCrossCoreLine;
  }

  const Topology& topology_;
  const Plan& plan_;
  const double rows_ = static_cast<double>(ceil_div(plan_.batch, plan_.row_groups));
  const double tiles_ = static_cast<double>(plan_.tiles);
  const double groups_ = static_cast<double>(plan_.division.groups);
  const double product_line_ = 0.5 * kLineFloats / static_cast<double>(kernels::simd_lanes());
  double arrays_ = 1;       // the weights and the optimizer's state
  double weight_line_ = 0;  // what a line of weights costs a step, whatever the rows
};

}  // namespace

double divide_layers(const Model& model, Plan& plan) {
  const CostModel costs(model, plan);
  // The cheapest division so far whose last layer is split by outputs, and by inputs.
  using Choice = std::pair<double, decltype(plan.division.by_inputs)>;
  std::array<Choice, 2> best{};
  for (Index layer = 0; layer < std::ssize(model.topology.layers()); ++layer) {
    std::array<Choice, 2> next;
    for (const bool by_inputs : {false, true}) {
      const double after_outputs = best[0].first + costs.layer(layer, by_inputs, false);
      const double after_inputs = best[1].first + costs.layer(layer, by_inputs, true);
      Choice& choice = next[by_inputs ? 1 : 0];
      choice = after_outputs <= after_inputs ? Choice{after_outputs, best[0].second}
                                             : Choice{after_inputs, best[1].second};
      choice.second[layer] = by_inputs;
    }
    best = next;
  }
  const Choice& choice = best[0].first <= best[1].first ? best[0] : best[1];
  plan.division.by_inputs = choice.second;
  return choice.first + costs.fixed();
}

}  // namespace mlp::engine
