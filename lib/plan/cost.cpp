#include "plan/cost.hpp"

#include <array>

namespace mlp::engine {
namespace {

// In cycles; a line is 64 bytes. Traffic between cores is priced as between two chiplets,
// since a thread may land anywhere, and a wrong split costs more than a missed one.
constexpr double kSweepLine = 8;       // an activation and its derivative, or a gather
constexpr double kCrossCoreLine = 24;  // reading what another core has just written
constexpr double kBeyondL2Line = 2.5;  // each pass over a line that the L2 cache cannot keep
constexpr double kBarrier = 3000;      // with the wait for the first lines after it
constexpr double kLayerCalls = 300;    // the fixed cost of a layer's kernels, for each tile

class CostModel {
 public:
  CostModel(const Workload& workload, const Plan& plan) : workload_(workload), plan_(plan) {
    const bool adaptive = workload.optimizer_arrays > 2;
    const auto row_groups = static_cast<double>(plan.row_groups);
    const double gradient = plan.row_groups > 1 || plan.tiles > 1 ? 1 : 0;
    const double kept = 1 + gradient + (arrays_ - 1) / row_groups;
    const double resident = kept * lines(graph_.storage_size()) / groups_;
    const double missed =
        std::max(0.0, 1 - lines(workload.cache_bytes / workload.value_bytes()) / resident);
    weight_line_ = 3 * tiles_ + (adaptive ? 6 : arrays_) / row_groups +
                   missed * kBeyondL2Line * (kept + 2 * tiles_);
    // Gradients go to a slice's owner and weights come back; each write first recalls its line.
    weight_line_ += 3 * kCrossCoreLine * (row_groups - 1) / row_groups;
  }

  // Every worker gathers and scores all of its rows.
  [[nodiscard]] double fixed() const {
    return rows_ * kSweepLine * (lines(graph_.inputs()) / 2 + 2 * lines(graph_.outputs())) +
           (plan_.row_groups > 1 ? 2 * kBarrier : 0);
  }

  // The layer's own work, and the exchanges between it and the one before.
  [[nodiscard]] double layer(Index index, bool by_inputs, bool after_by_inputs) const {
    const Layer& shape = graph_[graph_.layers()[index]].layer;
    LayerPartition partition{plan_.partition.groups};
    partition.by_inputs[index] = by_inputs;
    if (index > 0) partition.by_inputs[index - 1] = after_by_inputs;
    const auto products = static_cast<double>((index == 0 ? 2 : 3) + 3 * workload_.jacobian_passes);
    double cycles = 0;
    for (const Index group : {Index{0}, partition.groups / 2, partition.groups - 1}) {
      const Block block = partition.block(graph_, index, group);
      const double own = static_cast<double>(block.inputs.size()) * lines(block.outputs.size());
      cycles = std::max(cycles, own * (weight_line_ + rows_ * product_line_ * products) +
                                    rows_ * kSweepLine * lines(block.outputs.size()));
    }
    cycles += tiles_ * kLayerCalls;
    if (partition.groups == 1) return cycles;

    const double others = groups_ - 1;
    const double pieces = others / groups_;
    if (by_inputs) {
      cycles += exchange(shape.outputs, others);
      return cycles + (index > 0 && after_by_inputs ? exchange(shape.inputs, pieces) : 0);
    }
    // The hardware prefetcher drags the neighbour's lines of a shared panel back and forth.
    if (!partition.splits_at_panels(shape)) {
      cycles += static_cast<double>(shape.inputs) * lines(shape.outputs) / groups_ * arrays_ *
                kCrossCoreLine;
    }
    if (index + 1 == std::ssize(graph_.layers())) cycles += exchange(shape.outputs, pieces);
    if (index > 0)
      cycles +=
          after_by_inputs ? exchange(shape.inputs, others) : 2 * exchange(shape.inputs, pieces);
    return cycles;
  }

 private:
  // Each worker reads `times` the tile's `columns` from the others.
  [[nodiscard]] double exchange(Index columns, double times) const {
    return tiles_ * kBarrier + rows_ * lines(columns) * times * kCrossCoreLine;
  }

  [[nodiscard]] double lines(Index values) const {
    return static_cast<double>(padded(values) * workload_.value_bytes()) / 64;
  }

  const Workload& workload_;
  const Graph& graph_ = workload_.graph;
  const Plan& plan_;
  const double rows_ = static_cast<double>(ceil_div(plan_.batch, plan_.row_groups));
  const double tiles_ = static_cast<double>(plan_.tiles);
  const double groups_ = static_cast<double>(plan_.partition.groups);
  const double product_line_ = 0.5 * kLineValues / static_cast<double>(workload_.simd_lanes);
  const double arrays_ = static_cast<double>(workload_.optimizer_arrays);
  double weight_line_ = 0;  // what a line of weights costs a step, whatever the rows
};

}  // namespace

double partition_layers(const Workload& workload, Plan& plan) {
  const CostModel costs(workload, plan);
  // The cheapest partition so far whose last layer is split by outputs, and by inputs.
  using Choice = std::pair<double, decltype(plan.partition.by_inputs)>;
  std::array<Choice, 2> best{};
  for (Index layer = 0; layer < std::ssize(workload.graph.layers()); ++layer) {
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
  plan.partition.by_inputs = choice.second;
  return choice.first + costs.fixed();
}

}  // namespace mlp::engine
