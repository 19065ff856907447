#include "engine/row_steps.hpp"

#include "core/float_mode.hpp"
#include "engine/optimizer.hpp"
#include "engine/tile.hpp"
#include "kernels/row.hpp"

namespace mlp::engine {

bool suits_row_steps(const Lesson& lesson) {
  const Model& model = lesson.feed.model;
  return lesson.batches.size == 1 && lesson.updates && lesson.group_sum == nullptr &&
         !lesson.feed.encodes() && model.settings.engine != EngineChoice::blas &&
         model.settings.dropout == 0 && is_plain_descent(model.settings) &&
         kernels::fits_row_kernels(model.topology);
}

Outcome take_row_steps(const Lesson& lesson) {
  const Feed& feed = lesson.feed;
  const Selection& rows = lesson.batches.rows;
  const kernels::RowLesson row_lesson{feed.model,
                                      feed.rows,
                                      lesson.learnable.values,
                                      activation_before_loss(feed.model),
                                      objective_of(feed.model, true),
                                      static_cast<float>(lesson.rate)};
  const KernelFloatMode float_mode;
  const bool weighted = feed.is_weighted();
  kernels::RowTrace trace;
  Outcome outcome;
  for (Index step = lesson.steps.begin; step < lesson.steps.end; ++step) {
    constexpr Index kRowsAhead = 4;  // as long as the memory takes to answer
    if (rows.order != nullptr) prefetch_rows(feed.rows, rows.chunk(step + kRowsAhead, 1));
    const Index row = rows[step];
    const float loss =
        kernels::score_row(row_lesson, row, feed.rows.classes > 0 ? feed.hot_output(row) : 0,
                           weighted ? static_cast<float>(feed.weight_of(row)) : 1, trace);
    if (!outcome.admit(lesson, 1, loss)) break;
    kernels::descend_row(row_lesson, trace);
  }
  return outcome;
}

}  // namespace mlp::engine
