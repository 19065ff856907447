#include "kernels/row.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/row.cpp"
#include <hwy/foreach_target.h>

#include "kernels/gather-inl.hpp"
#include "kernels/loss-inl.hpp"
#include "kernels/sweeps-inl.hpp"
#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::HWY_NAMESPACE {
namespace {

using kernels::RowLesson;
using kernels::RowTrace;

HWY_INLINE void gather_one(const ArrayView& from, Index row, const Scaling& scaling, float* to) {
  with_type(from.type, [&]<class T>(T) HWY_ATTR {
    gather_row(from.row<T>(row), from.columns, scaling.tables(), to);
  });
}

// The sums go from the product to the activation in registers. `slopes` may be null.
HWY_INLINE void forward_layer(const Layer& layer, Activation activation, const float* parameters,
                              const float* inputs, float* outputs, float* slopes) {
  const Index columns = padded(layer.outputs);
  const Product product{1,
                        columns,
                        layer.inputs,
                        inputs,
                        0,
                        1,
                        {parameters + layer.weight_offset, columns},
                        {outputs, 0},
                        false};
  const float* const bias = parameters + layer.bias_offset;
  if (columns == kLanes) {
    multiply_tile<1, 1, 4>(product, 0, 0);
    activate_tile(activation, {1, kLanes}, {outputs, 0}, bias, {slopes, 0});
  } else {
    multiply_row(product);
    activate_tile(activation, {1, columns}, {outputs, 0}, bias, {slopes, 0});
  }
}

// weights += inputs^T deltas, and the same for the bias.
HWY_INLINE void learn_layer(const Layer& layer, const float* inputs, const float* deltas,
                            float* parameters) {
  const Index columns = padded(layer.outputs);
  const Index rows = layer.inputs;
  float* const bias = parameters + layer.bias_offset;
  for_each_run<kChains>(0, columns, [&](auto vectors, Index column) HWY_ATTR {
    Vec steps[vectors()];
    const auto add_to = [&](float* to, Vec factor) HWY_ATTR {
      unrolled<vectors()>([&](int v) HWY_ATTR {
        store(hn::MulAdd(factor, steps[v], load(to + v * kLanes)), to + v * kLanes);
      });
    };
    unrolled<vectors()>([&](int v) HWY_ATTR { steps[v] = load(deltas + column + v * kLanes); });
    float* const weights = parameters + layer.weight_offset + column;
    for (Index row = 0; row < rows; ++row) add_to(weights + row * columns, all(inputs[row]));
    add_to(bias + column, all(1));
  });
}

}  // namespace

HWY_FLATTEN bool predict_row(const Model& model, const ArrayView& x, const MutableArray& y) {
  alignas(64) float buffers[2][kPanelWidth];
  float* values = buffers[0];
  float* next = buffers[1];
  gather_one(x, 0, model.input_scaling, values);
  for (const Layer& layer : model.topology.layers()) {
    forward_layer(layer, layer.activation, model.parameters.data(), values, next, nullptr);
    std::swap(values, next);
  }
  if (model.topology.layers().back().activation.kind == ActivationKind::softmax)
    softmax_in_place(values, y.columns);
  return y.type == MLP_FLOAT32
             ? scatter_row(values, y.columns, model.output_scaling, y.row<float>(0))
             : scatter_row(values, y.columns, model.output_scaling, y.row<double>(0));
}

HWY_FLATTEN float score_row(const RowLesson& lesson, Index row, std::int32_t hot_output,
                            float weight, RowTrace& trace) {
  const Model& model = lesson.model;
  const bool labelled = lesson.rows.classes > 0;
  alignas(64) float targets[kPanelWidth];
  gather_one(lesson.rows.features, row, model.input_scaling, trace.values[0]);
  if (!labelled) gather_one(lesson.rows.targets, row, model.output_scaling, targets);

  const std::span layers(model.topology.layers());
  for (std::size_t index = 0; index < layers.size(); ++index) {
    forward_layer(
        layers[index], index + 1 == layers.size() ? lesson.last : layers[index].activation,
        lesson.parameters, trace.values[index], trace.values[index + 1], trace.slopes[index]);
  }
  const kernels::Answers answers{labelled ? &hot_output : nullptr, {targets, 0}, &weight};
  return sum_of(Scorer{
      lesson.objective,
      {1, layers.back().outputs},
      {trace.values[layers.size()], 0},
      answers,
      -lesson.rate,
      {trace.upstream,
       0}}.run());
}

HWY_FLATTEN void descend_row(const RowLesson& lesson, RowTrace& trace) {
  const std::span layers(lesson.model.topology.layers());
  for (Index index = std::ssize(layers) - 1; index >= 0; --index) {
    const Layer& layer = layers[index];
    const Index columns = padded(layer.outputs);
    float* const deltas = trace.slopes[index];
    for (Index at = 0; at < columns; at += kLanes)
      store(load(trace.upstream + at) * load(deltas + at), deltas + at);
    if (index > 0) {
      multiply_row_by_transposed({1,
                                  layer.inputs,
                                  columns,
                                  deltas,
                                  0,
                                  1,
                                  {lesson.parameters + layer.weight_offset, columns},
                                  {trace.upstream, 0},
                                  false},
                                 0);
    }
    learn_layer(layer, trace.values[index], deltas, lesson.parameters);
  }
}

}  // namespace mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(predict_row);
HWY_EXPORT(score_row);
HWY_EXPORT(descend_row);

bool kernels::predict_row(const Model& model, const ArrayView& x, const MutableArray& y) {
  return HWY_DYNAMIC_DISPATCH(predict_row)(model, x, y);
}
float kernels::score_row(const RowLesson& lesson, Index row, std::int32_t hot_output, float weight,
                         RowTrace& trace) {
  return HWY_DYNAMIC_DISPATCH(score_row)(lesson, row, hot_output, weight, trace);
}
void kernels::descend_row(const RowLesson& lesson, RowTrace& trace) {
  HWY_DYNAMIC_DISPATCH(descend_row)(lesson, trace);
}

}  // namespace mlp
#endif
