#include "engine/learner.hpp"

#include "core/team.hpp"
#include "engine/row_steps.hpp"
#include "engine/step.hpp"

namespace mlp::engine {

void Learner::prepare(const Lesson& lesson) {
  const Model& model = lesson.feed.model;
  const Index batch = lesson.batches.most_local();
  const Index threads = thread_limit(model.settings.threads);
  Plan plan = given_plan_.value_or(room_.plan);
  if (!given_plan_ && (batch != plan.batch || threads != threads_))
    plan = plan_training(model, batch, threads);
  threads_ = threads;
  const TileSpec spec{
      plan.tile_rows,        Purpose::train, model.settings.engine != EngineChoice::blas,
      lesson.feed.encodes(), plan.tiles > 1, model.settings.dropout > 0,
      plan.division};
  if (spec != prepared_ || plan != room_.plan) {
    prepared_.reset();
    room_.plan = plan;
    room_.tiles.resize(plan.shares());
    room_.tallies.resize(plan.shares());
    for (Index share = 0; share < plan.shares(); ++share) {
      TileSpec own = spec;
      own.unit_group = share % plan.division.groups;
      room_.tiles[share].prepare(model.topology, own);
    }
    prepared_ = spec;
  }
  if (needs_whole_gradient(lesson, plan)) {
    room_.gradients.resize(plan.row_groups);
    for (Buffer<float>& gradient : room_.gradients)
      gradient.resize(model.topology.storage_size() + kLineFloats);
  }
}

Outcome Learner::run(const Lesson& lesson) {
  if (!given_plan_ && suits_row_steps(lesson)) {
    room_.plan = {1, 1, {}, 1, 1};
    prepared_.reset();
    return take_row_steps(lesson);
  }
  prepare(lesson);
  Outcome outcome;
  run_team(room_.plan.shares(), [&](const Member& member) {
    const Outcome own = take_steps(lesson, room_, member);
    if (member.leads()) outcome = own;
  });
  return outcome;
}

}  // namespace mlp::engine
