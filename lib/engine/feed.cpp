#include "engine/feed.hpp"

#include <bit>

#include "kernels/gather.hpp"

namespace mlp::engine {
namespace {

void gather_columns(const ColumnMap& map, const ArrayView& from, const Selection& selection,
                    const Scaling& scaling, Matrix to, double* scratch) {
  for_each_encoded(map, from, selection, scratch,
                   [&](const ArrayView& array, const Selection& rows, Index first) {
                     kernels::gather(array, rows, scaling, to.from(first, 0));
                   });
}

void prefetch_line(const void* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");  // or GCC drops a function that only prefetches, as having no effect
}

void prefetch_array(const ArrayView& array, const Selection& rows) {
  constexpr Index kLineBytes = kLineFloats * sizeof(float);
  // The gather reads a row's tail with the narrowest vector that holds it.
  const Index tail = array.row_bytes() % kLineBytes;
  const Index bytes = array.row_bytes() - tail +
                      (tail == 0 ? 0 : std::max<Index>(16, std::bit_ceil<std::size_t>(tail)));
  const Index stride = array.stride * element_bytes(array.type);
  for (Index index = 0; index < rows.size() && bytes > 0; ++index) {
    const std::byte* const row = static_cast<const std::byte*>(array.data) + rows[index] * stride;
    for (Index at = 0; at < bytes; at += kLineBytes) prefetch_line(row + at);
    prefetch_line(row + bytes - 1);
  }
}

}  // namespace

void Feed::gather_inputs(const Selection& selection, Matrix to, double* scratch) const {
  gather_columns(binding.features, rows.features, selection, model.input_scaling, to, scratch);
}

kernels::Answers Feed::gather_answers(const Selection& selection, const AnswerBuffers& to,
                                      double* scratch) const {
  kernels::Answers answers{nullptr, to.targets, nullptr};
  if (rows.classes > 0) {
    for (Index i = 0; i < selection.size(); ++i) to.hot_outputs[i] = hot_output(selection[i]);
    answers.hot_outputs = to.hot_outputs;
  } else {
    gather_columns(binding.targets, rows.targets, selection, model.output_scaling, to.targets,
                   scratch);
  }
  if (is_weighted()) {
    for (Index i = 0; i < selection.size(); ++i)
      to.weights[i] = static_cast<float>(weight_of(selection[i]));
    answers.weights = to.weights;
  }
  return answers;
}

Index Feed::class_of(Index row) const {
  if (rows.classes > 0) return binding.model_class(rows.labels[row]);
  if (model.task() == Task::binary) return target(row, 0) > 0.5 ? 1 : 0;
  Index best = 0;
  for (Index output = 1; output < model.classes(); ++output) {
    if (target(row, output) > target(row, best)) best = output;
  }
  return best;
}

double Feed::weight_of(Index row) const {
  const double own = rows.weights.columns > 0 ? rows.weights.at(row, 0) : 1;
  return own * weighting->factor *
         (weighting->classes.empty() ? 1 : weighting->classes[class_of(row)]);
}

kernels::Objective objective_of(const Model& model, bool smooth_labels) {
  const double smoothing = smooth_labels ? model.settings.label_smoothing : 0;
  const auto classes = static_cast<double>(std::max<Index>(2, model.classes()));
  return {model.loss(), static_cast<float>(model.settings.huber_delta),
          static_cast<float>(1 - smoothing), static_cast<float>(smoothing / classes)};
}

void Lookahead::aim(const Rows* rows, const Selection& next) {
  rows_ = rows;
  next_ = next;
  done_ = 0;
  pace_ = calls_ == 0 ? 1 : ceil_div(next.size(), calls_);
  calls_ = 0;
}

void Lookahead::prefetch() {
  prefetch_rows(*rows_, next_.chunk(done_, pace_));
  done_ += pace_;
}

void prefetch_rows(const Rows& rows, const Selection& some) {
  prefetch_array(rows.features, some);
  prefetch_array(rows.targets, some);
  for (Index i = 0; i < some.size() && rows.classes > 0; ++i) prefetch_line(rows.labels + some[i]);
}

}  // namespace mlp::engine
