#include "engine/step.hpp"

#include "engine/jacobian.hpp"
#include "engine/optimizer.hpp"
#include "engine/reduction.hpp"
#include "engine/unit_split.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

class Stepper {
 public:
  Stepper(const StepRequest& request, Workspace& workspace, const Member& member)
      : request_(request), workspace_(workspace), member_(member) {}

  Outcome run() {
    Outcome outcome;
    for (step_ = request_.steps.begin; step_ < request_.steps.end && outcome.halt == Halt::none;
         ++step_)
      take_step(outcome);
    return outcome;
  }

 private:
  template <class Work>
  void each(const Work& work) const {
    for_each_worker(workspace_, member_, work);
  }

  // The positions, in this process's part of a batch, of a row group's tile.
  [[nodiscard]] Range tile_range(Index batch_rows, Index row_group, Index tile) const {
    const Range rows = plan_.row_groups == 1 ? Range{0, batch_rows}
                                             : split(batch_rows, row_group, plan_.row_groups);
    return rows.chunk(rows.begin + tile * plan_.tile_rows, plan_.tile_rows);
  }

  [[nodiscard]] Selection tile_rows(const Selection& batch, Index row_group, Index tile) const {
    const Range range = tile_range(batch.size(), row_group, tile);
    return batch.chunk(range.begin, range.size());
  }

  // Under plain descent the deltas carry -rate, and the products add into the weights.
  [[nodiscard]] GradientSink sink_of(Index row_group) const {
    if (workspace_.needs_whole_gradient)
      return {workspace_.gradients[row_group].data<Real>(), tile_ > 0 || derivatives_};
    if (descends_in_place_) return {workspace_.trainable.values, true};
    return {nullptr, false, &rule_, workspace_.trainable};
  }

  void take_step(Outcome& outcome) {
    const Index batch_rows = request_.batches.size_of(step_);
    batch_ = request_.batches.local(step_);
    number_ = (request_.state == nullptr ? 0 : request_.state->steps) + outcome.steps + 1;
    if (!descends_in_place_) rule_ = update_rule(settings_, request_.rate, number_);
    const auto scale = static_cast<Real>((descends_in_place_ ? -request_.rate : 1) /
                                         static_cast<double>(batch_rows));
    const bool splits_units = plan_.partition.groups > 1;

    for (tile_ = 0; tile_ < plan_.tiles; ++tile_) {
      each([&](const Worker& worker) { load(worker); });
      if (splits_units) unit_split_.forward(link_);
      each([&](const Worker& worker) {
        if (!splits_units) worker.pass.forward(link_);
        score(worker, scale);
      });
      // Each thread has the same loss, so all stop together without communicating.
      if (!workspace_.needs_whole_gradient &&
          !outcome.admit(request_, batch_rows, workspace_.tallies[member_.first_share()].loss))
        return;
      if (splits_units) {
        unit_split_.backward([&](Index row_group) { return sink_of(row_group); });
      } else {
        each([&](const Worker& worker) {
          const GradientSink sink = sink_of(worker.row_group);
          worker.pass.backward(kOuter, false, &sink);
        });
      }
    }
    if (workspace_.needs_whole_gradient)
      reduce_and_update(request_, workspace_, member_, rule_, number_, batch_rows, outcome);
  }

  void load(const Worker& worker) const {
    Pass& pass = worker.pass;
    if (tile_ == 0) pass.use_parameters(workspace_.trainable.values);
    pass.dropout = {settings_.dropout, settings_.seed, number_,
                    request_.group == nullptr ? 0 : request_.group->rank(),
                    tile_range(batch_.size(), worker.row_group, tile_).begin};
    const Selection next = tile_ + 1 < plan_.tiles
                               ? tile_rows(batch_, worker.row_group, tile_ + 1)
                               : tile_rows(request_.batches.local(step_ + 1), worker.row_group, 0);
    pass.load(request_.source, tile_rows(batch_, worker.row_group, tile_), next);
  }

  void score(const Worker& worker, Real scale) const {
    const Selection rows = tile_rows(batch_, worker.row_group, tile_);
    double loss =
        worker.pass.score(request_.source, rows, request_.objective, graph_.members(), scale);
    if (derivatives_) {
      const GradientSink sink = sink_of(worker.row_group);
      if (tile_ == 0) std::fill_n(sink.sums, graph_.storage_size(), Real{0});
      loss += score_derivatives(worker.pass, request_.source, rows, request_.objective,
                                graph_.members(), scale, &sink);
    }
    double& tally = workspace_.tallies[worker.index].loss;
    tally = tile_ == 0 ? loss : tally + loss;
  }

  const StepRequest& request_;
  Workspace& workspace_;
  const Member& member_;
  const Plan& plan_ = workspace_.plan;
  const Settings& settings_ = request_.settings;
  const Graph& graph_ = request_.source.network.graph;
  const bool link_ = keeps_link(request_.objective.loss);
  const bool derivatives_ = counts_derivatives(request_.source, request_.objective);
  const bool descends_in_place_ = !workspace_.needs_whole_gradient && is_plain_descent(settings_);
  UnitSplit unit_split_{graph_, workspace_, member_};

  Index step_ = 0;    // among the request's batches
  Index number_ = 0;  // among the optimizer's steps, from 1
  Index tile_ = 0;
  Selection batch_;
  UpdateRule rule_;
};

}  // namespace

Outcome take_steps(const StepRequest& request, Workspace& workspace, const Member& member) {
  return Stepper(request, workspace, member).run();
}

}  // namespace mlp::engine::inline MLP_REAL
