// Runs ONNX's operators on symbolic rows of data, and notes in a draft what they do. The Keras
// reader states its layers in the same operators.
#pragma once

#include <deque>

#include "exchange/draft.hpp"
#include "exchange/onnx/curves.hpp"
#include "exchange/onnx/file.hpp"

namespace mlp::exchange {

// A constant, or a batch of rows. The shape and the units of a batch are those for one row.
struct Value : Tensor {
  std::optional<Index> batch_axis;  // none in a constant, and in a file that takes single rows
  std::vector<Curve> curves;
};
using Ref = const Value*;
using Refs = std::vector<Ref>;

struct Call {
  std::string op;
  Refs inputs;  // an optional one that is left out is null
  Attributes attributes;
  Index output = 0;  // the one that is wanted, among `outputs`
  Index outputs = 1;

  [[nodiscard]] bool is(std::initializer_list<std::string_view> ops) const {
    return std::ranges::find(ops, op) != ops.end();
  }
  [[nodiscard]] bool has(std::size_t index) const { return index < inputs.size() && inputs[index]; }
  [[nodiscard]] Ref input(std::size_t index) const;
  // An attribute; an empty list or `otherwise` if there is none.
  [[nodiscard]] const Tensor& attribute(std::string_view key) const;
  [[nodiscard]] double real(std::string_view key, double otherwise) const;
  [[nodiscard]] Index integer(std::string_view key, Index otherwise) const;
  // Older operator sets hold in an attribute what newer ones take as an input.
  [[nodiscard]] const Tensor& argument(std::size_t index, std::string_view key) const {
    return has(index) ? *inputs[index] : attribute(key);
  }
};

// The values that it returns last as long as it does.
class Tracer {
 public:
  explicit Tracer(Index opset) : opset_(opset) {}

  // The next columns of the data. The batch is the first axis of `shape`, if it has one.
  Ref input(const std::string& name, Shape shape);
  Ref constant(Tensor tensor) { return keep({std::move(tensor)}); }
  Ref number(double value) { return constant(scalar(value)); }

  // Runs `work`, which makes the calls for one node or layer of the file.
  template <class Work>
  auto at(const std::string& place, Work work) {
    place_ = place;
    return in_context(place, work);
  }
  Ref run(const Call& call);
  Ref run(const std::string& op, const Refs& inputs) { return run({op, inputs}); }
  // One of the functions that a Step lists, on operands of one shape.
  Ref apply(const Function& function, const Refs& operands, const std::string& refusal = "");
  // (x - centre) * gain + shift, with constants that are broadcast against x.
  Ref map(Ref x, const Tensor& centre, const Tensor& gain, const Tensor& shift);
  // The constants are gamma, beta, mean and variance.
  Ref batch_norm(Ref x, const std::array<Tensor, 4>& constants, double epsilon);

  // The outputs, by name, become the model's columns from left to right.
  Network finish(const std::vector<std::pair<std::string, Ref>>& outputs) &&;

 private:
  // tracer.cpp: the start and the end of a network.
  Ref keep(Value value);
  Ref like(Ref x, Units units) { return keep({{x->shape, std::move(units)}, x->batch_axis}); }
  Ref prepare_columns(const Call& call);
  Ref fill_gaps(Ref x, const Tensor& fills);
  Ref label(const Call& call);

  // shapes.cpp: operators that only move elements about.
  Ref rearrange(const Call& call);
  [[nodiscard]] Shape full_shape(Ref x) const;
  Ref reshape(Ref x, Shape shape);
  Ref slice(const Call& call);
  Refs broadcast(Refs values);

  // operators.cpp: arithmetic.
  Ref elementwise(const Call& call);
  Ref arithmetic(const std::string& op, Ref left, Ref right);
  Ref bound(Ref x, Ref limit, bool from_below);
  Ref activation(const Call& call);
  Ref product(const Call& call);
  Ref reduce(const Call& call);
  Ref normalise(const Call& call);

  Index opset_;
  Index batch_ = 0;  // the rows that the shapes in the file stand for
  std::string place_;
  Draft draft_;
  std::deque<Value> values_;
  Index computed_ = 0;  // units in all values so far
  Texts input_names_;
  bool has_transforms_ = false;
};

// The index of an axis within a row. Throws if it is that of the batch.
Index row_axis(Ref x, Index axis);
// Throws unless the axes from `first` on hold all the values of a row.
void require_whole_row(Ref x, Index first = -1);

}  // namespace mlp::exchange
