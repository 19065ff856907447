#include "engine/row_steps.hpp"

#include "core/float_mode.hpp"
#include "engine/optimizer.hpp"
#include "engine/pass.hpp"
#include "kernels/row.hpp"

namespace mlp::engine::inline MLP_REAL {

bool suits_row_steps(const StepRequest& request) {
  const Settings& settings = request.settings;
  return request.batches.size == 1 && request.state != nullptr && request.group == nullptr &&
         !request.source.encodes() && !request.source.has_derivatives() &&
         settings.engine != EngineChoice::blas && settings.dropout == 0 &&
         is_plain_descent(settings) && kernels::fits_row_trace(request.source.network.graph);
}

Outcome take_row_steps(const StepRequest& request) {
  const BatchSource& source = request.source;
  const Selection& rows = request.batches.rows;
  const kernels::RowStep row_step{source.network,
                                  source.rows,
                                  request.parameters.data<Real>(),
                                  keeps_link(request.objective.loss),
                                  request.objective,
                                  static_cast<Real>(request.rate)};
  const KernelFloatMode float_mode;
  const bool weighted = source.is_weighted();
  kernels::RowTrace trace;
  Outcome outcome;
  for (Index step = request.steps.begin; step < request.steps.end; ++step) {
    constexpr Index kRowsAhead = 4;  // as long as the memory takes to answer
    if (rows.order != nullptr) prefetch_rows(source.rows, rows.chunk(step + kRowsAhead, 1));
    const Index row = rows[step];
    const Real loss =
        kernels::score_row(row_step, row, source.rows.classes > 0 ? source.hot_output(row) : 0,
                           weighted ? static_cast<Real>(source.weight_of(row)) : 1, trace);
    if (!outcome.admit(request, 1, loss)) break;
    kernels::descend_row(row_step, trace);
  }
  return outcome;
}

}  // namespace mlp::engine::inline MLP_REAL
