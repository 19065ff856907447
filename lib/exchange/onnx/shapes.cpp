// The operators that only move elements about. They work alike on constants and on rows of data.
#include <set>

#include "exchange/onnx/tracer.hpp"

namespace mlp::exchange {
namespace {

[[noreturn]] void refuse_mixing() { fail(MLP_ERROR_FORMAT, "it mixes the rows of a batch"); }

Index clamped(Index position, Index extent) {
  return std::clamp<Index>(position < 0 ? position + extent : position, 0, extent);
}

// The shape that a Reshape, Flatten, Squeeze or Unsqueeze asks for.
Shape reshaped(const Call& call, Shape shape) {
  if (call.op == "Reshape") {
    Shape target = call.argument(1, "shape").integers();
    for (std::size_t axis = 0; axis < std::min(target.size(), shape.size()); ++axis) {
      if (target[axis] == 0) target[axis] = shape[axis];
    }
    return target;
  }
  if (call.op == "Flatten") {
    const Index axis = clamped(call.integer("axis", 1), std::ssize(shape));
    return {size_of(std::span(shape).first(axis)), size_of(std::span(shape).subspan(axis))};
  }
  const Integers given = call.argument(1, "axes").integers();
  const bool inserts = call.op == "Unsqueeze";
  std::set<Index> axes;
  for (const Index axis : given)
    axes.insert(axis_index(axis, shape.size() + inserts * given.size()));
  if (!inserts && axes.empty()) std::erase(shape, 1);
  for (Index erased = 0; const Index axis : axes) {
    inserts ? shape.insert(shape.begin() + std::min(axis, std::ssize(shape)), 1)
            : shape.erase(shape.begin() + axis - erased++);
  }
  return shape;
}

// The indices of the part of a Split that `call` wants.
Integers part(const Call& call, Index extent) {
  Integers sizes = call.argument(1, "split").integers();
  if (sizes.empty()) sizes.assign(call.outputs, (extent + call.outputs - 1) / call.outputs);
  if (std::ssize(sizes) != call.outputs) fail(MLP_ERROR_FORMAT, "its sizes do not fit its outputs");
  Index first = 0;
  for (const Index size : std::span(sizes).first(call.output)) first += clamped(size, extent);
  return range(first, std::min(extent, first + clamped(sizes[call.output], extent)));
}

}  // namespace

Index row_axis(Ref x, Index axis) {
  const Index index = axis_index(axis, x->shape.size());
  if (index == x->batch_axis) fail(MLP_ERROR_FORMAT, "its axis {} mixes the rows of a batch", axis);
  return index;
}

void require_whole_row(Ref x, Index first) {
  const auto axes = std::span(x->shape).subspan(row_axis(x, first));
  if (size_of(axes) != std::ssize(x->units()) ||
      x->batch_axis > axis_index(first, x->shape.size())) {
    fail(MLP_ERROR_FORMAT, "it works along one axis, not on all {} values of a row",
         x->units().size());
  }
}

Shape Tracer::full_shape(Ref x) const {
  Shape shape = x->shape;
  if (x->batch_axis) shape[*x->batch_axis] = size_of(std::array{shape[*x->batch_axis], batch_});
  return shape;
}

Ref Tracer::reshape(Ref x, Shape shape) {
  const Index size = size_of(full_shape(x));
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = size / std::max<Index>(1, size_of(shape));
  }
  if (size_of(shape) != size) fail(MLP_ERROR_FORMAT, "the new shape does not fit the values");
  if (!x->batch_axis) return keep({{shape, x->elements}});
  // The batch is the axis that has as many elements before it as it had.
  const Index before = size_of(std::span(x->shape).first(*x->batch_axis));
  for (Index axis = 0; axis < std::ssize(shape); ++axis) {
    if (size_of(std::span(shape).first(axis)) != before || shape[axis] % batch_ != 0) continue;
    shape[axis] /= batch_;
    return keep({{shape, x->elements}, axis});
  }
  refuse_mixing();
}

Ref Tracer::slice(const Call& call) {
  const Integers starts = call.argument(1, "starts").integers();
  const Integers ends = call.argument(2, "ends").integers();
  Integers axes = call.argument(3, "axes").integers();
  Integers steps = call.argument(4, "steps").integers();
  if (axes.empty()) axes = range(0, std::ssize(starts));
  if (steps.empty()) steps.assign(starts.size(), 1);
  if (std::set{starts.size(), ends.size(), axes.size(), steps.size()}.size() > 1 ||
      std::ranges::count(steps, 0) > 0) {
    fail(MLP_ERROR_FORMAT, "its starts, ends, axes and steps do not fit together");
  }
  Ref x = call.input(0);
  for (std::size_t index = 0; index < starts.size(); ++index) {
    const Index axis = axis_index(axes[index], x->shape.size());
    const Index extent = std::min<Index>(full_shape(x)[axis], MLP_MAX_PARAMETERS);
    const Index step = std::clamp(steps[index], -extent - 1, extent + 1);
    const Index first = std::min(clamped(starts[index], extent), extent - (step < 0));
    const Index end = step < 0 && ends[index] < -extent ? -1 : clamped(ends[index], extent);
    if (first == 0 && end == extent && step == 1) continue;
    row_axis(x, axis);
    Integers indices;
    for (Index at = first; step > 0 ? at < end : at > end; at += step) indices.push_back(at);
    x = keep({take(*x, indices, axis), x->batch_axis});
  }
  return x;
}

Refs Tracer::broadcast(Refs values) {
  Shape shape;
  std::set<Index> batch_axes;  // counted from the end
  for (const Ref value : values) {
    if (value->shape.size() > shape.size()) {
      shape.insert(shape.begin(), value->shape.size() - shape.size(), 1);
    }
    std::transform(value->shape.rbegin(), value->shape.rend(), shape.rbegin(), shape.rbegin(),
                   [](Index own, Index others) { return own == 1 ? others : own; });
    if (value->batch_axis) batch_axes.insert(*value->batch_axis - std::ssize(value->shape));
  }
  if (batch_axes.size() > 1) refuse_mixing();
  std::optional<Index> batch_axis;
  if (!batch_axes.empty()) batch_axis = *batch_axes.begin() + std::ssize(shape);
  for (Ref& value : values) {
    if (value->shape == shape) continue;
    if (value->batch_axis && value->shape[*value->batch_axis] != shape[*batch_axis])
      refuse_mixing();
    value = keep({broadcast_to(*value, shape), value->batch_axis ? batch_axis : std::nullopt});
  }
  return values;
}

Ref Tracer::rearrange(const Call& call) {
  if (call.inputs.empty()) return nullptr;
  const Ref x = call.input(0);
  if (call.op == "Identity") return x;
  if (call.op == "Slice") return slice(call);
  if (call.is({"Reshape", "Flatten", "Squeeze", "Unsqueeze"})) {
    return reshape(x, reshaped(call, full_shape(x)));
  }
  if (call.op == "Shape") {
    const Index rank = std::ssize(x->shape);
    const Integers axes =
        range(clamped(call.integer("start", 0), rank), clamped(call.integer("end", rank), rank));
    return constant(take(list(full_shape(x)), axes, 0));
  }
  if (call.op == "Split") {
    const Index axis = row_axis(x, call.integer("axis", 0));
    return keep({take(*x, part(call, std::min<Index>(x->shape[axis], MLP_MAX_WIDTH)), axis),
                 x->batch_axis});
  }
  if (call.is({"Gather", "ArrayFeatureExtractor"})) {
    const Index axis = row_axis(x, call.op == "Gather" ? call.integer("axis", 0) : -1);
    const Ref taken = keep({take(*x, call.input(1)->integers(), axis), x->batch_axis});
    if (call.op != "Gather") return taken;
    Shape shape = full_shape(x);
    const Shape& indices = call.input(1)->shape;
    shape.insert(shape.erase(shape.begin() + axis), indices.begin(), indices.end());
    return reshape(taken, shape);
  }
  if (call.is({"Concat", "FeatureVectorizer"})) {
    const Index axis = row_axis(x, call.integer("axis", -1));
    std::vector<const Tensor*> parts;
    while (parts.size() < call.inputs.size()) parts.push_back(call.input(parts.size()));
    return keep({concatenate(parts, axis), x->batch_axis});
  }
  if (call.op != "Transpose") return nullptr;
  Integers axes = call.attribute("perm").integers();
  if (axes.empty()) std::ranges::reverse(axes = range(0, std::ssize(x->shape)));
  Value result{transpose(*x, axes)};
  if (x->batch_axis) result.batch_axis = std::ranges::find(axes, *x->batch_axis) - axes.begin();
  return keep(std::move(result));
}

}  // namespace mlp::exchange
