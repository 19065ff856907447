#include "exchange/onnx/tracer.hpp"

#include <cmath>

namespace mlp::exchange {
namespace {

// Stands for a free batch size in shape arithmetic: a prime, so that no width divides it.
constexpr Index kSomeBatch = 1'000'003;
// A small file can ask for any amount of work, so the units of all values together have a limit.
constexpr Index kMaxUnits = Index{1} << 24;
constexpr Index kNumbersPerUnit = 32;  // computed constants count towards it, at this rate

}  // namespace

Ref Call::input(std::size_t index) const {
  if (!has(index)) fail(MLP_ERROR_FORMAT, "it lacks input {}", index + 1);
  return inputs[index];
}

const Tensor& Call::attribute(std::string_view key) const {
  static const Tensor kNone = list(Doubles());
  const auto found = attributes.find(key);
  return found == attributes.end() ? kNone : found->second;
}

double Call::real(std::string_view key, double otherwise) const {
  return attributes.contains(key) ? attribute(key).number() : otherwise;
}

Index Call::integer(std::string_view key, Index otherwise) const {
  const Integers values = attribute(key).integers();
  return values.empty() ? otherwise : values.front();
}

Ref Tracer::keep(Value value) {
  if (value.holds<Units>()) computed_ += size_of(value.shape);
  if (computed_ > kMaxUnits) {
    fail(MLP_ERROR_LIMIT, "its values are past the limit of {} for one row", kMaxUnits);
  }
  return &values_.emplace_back(std::move(value));
}

Ref Tracer::input(const std::string& name, Shape shape) {
  if (shape.size() == 1 && shape[0] != Port::kFree) shape.insert(shape.begin(), 0);  // one row
  if (shape.empty() || std::count(shape.begin() + 1, shape.end(), Port::kFree) > 0) {
    fail(MLP_ERROR_FORMAT, "the input '{}' has no fixed width", name);
  }
  const Index rows = std::exchange(shape[0], 1);
  if (rows == 0) shape.erase(shape.begin());
  const Index batch = rows == Port::kFree ? kSomeBatch : std::max<Index>(rows, 1);
  if (batch_ == 0) batch_ = batch;
  const Index width = size_of(shape);
  if (width < 1 || width > kMaxUnits / 4) {
    fail(MLP_ERROR_LIMIT, "the input '{}' is {} wide, but the limits are 1 and {}", name, width,
         kMaxUnits / 4);
  }
  Units units;
  while (std::ssize(units) < width) units.push_back({0, draft_.steps[0].width++});
  draft_.network.columns.resize(draft_.steps[0].width);
  input_names_.push_back(name);
  return keep({{shape, std::move(units)}, batch > 1 ? std::optional<Index>(0) : std::nullopt});
}

Ref Tracer::run(const Call& call) {
  for (const auto kind : {&Tracer::prepare_columns, &Tracer::label, &Tracer::rearrange,
                          &Tracer::elementwise, &Tracer::product, &Tracer::normalise}) {
    const Ref result = (this->*kind)(call);
    if (result == nullptr) continue;
    if (!result->holds<Units>()) computed_ += size_of(result->shape) / kNumbersPerUnit;
    if (result->holds<Units>() && result->units().empty()) {
      fail(MLP_ERROR_FORMAT, "its result has no columns");
    }
    return result;
  }
  fail(MLP_ERROR_FORMAT, "libmlp imports networks of dense layers, and has no {}",
       call.op.find("Conv") != std::string::npos ? "convolution" : "such operation");
}

Ref Tracer::fill_gaps(Ref x, const Tensor& fills) {
  const Doubles numbers = broadcast_to(fills, x->shape).numbers();
  for (Index index = 0; const Unit& unit : x->units()) {
    const double number = numbers[index++];
    if (std::isnan(number) || draft_.steps[unit.node].function.name == "one_hot") continue;
    if (unit.node != 0) fail(MLP_ERROR_FORMAT, "libmlp fills gaps only in the data's own columns");
    Column& column = draft_.network.columns[unit.column];
    if (!column.fill && column.categories.empty()) column.fill = unit.map.inverse()(number);
  }
  return x;
}

Ref Tracer::prepare_columns(const Call& call) {
  if (call.op == "Imputer") {
    if (!std::isnan(call.real("replaced_value_float", 0))) {
      fail(MLP_ERROR_FORMAT, "libmlp fills only gaps that are NaN");
    }
    return fill_gaps(call.input(0), call.attribute("imputed_value_floats"));
  }
  if (call.op == "Where" && call.input(0)->holds<Units>()) {
    const Step* test = draft_.step_of(call.input(0)->units(), "IsNaN");
    if (test == nullptr || test->operands[0] != call.input(2)->units()) return nullptr;
    return fill_gaps(call.input(2), *call.input(1));
  }
  if (call.op != "OneHotEncoder") return nullptr;

  // scikit-learn casts a column of codes to integers before it encodes them.
  const Ref x = call.input(0);
  Units units = x->units();
  if (const Step& cast = draft_.steps[units[0].node]; cast.function.name == "Cast") {
    if (units[0].map == Affine{}) units[0] = cast.operands[0][units[0].column];
  }
  const Index index = units[0].column;
  Texts categories = call.attribute("cats_strings").texts();
  if (categories.empty()) categories = call.attribute("cats_int64s").texts();
  Network& network = draft_.network;
  if (units != Units{{0, index}} || categories.empty() || network.columns[index] != Column{}) {
    fail(MLP_ERROR_FORMAT, "libmlp can one-hot encode only a column as it stands in the data");
  }
  Column& column = network.columns[index];
  column.categories = categories;
  // To scikit-learn, a gap is one of these categories.
  for (const char* gap : {"nan", ""}) {
    const auto found = std::ranges::find(categories, gap);
    if (found != categories.end()) column.fill = found - categories.begin();
  }
  if (call.integer("zeros", 1) != 0) {
    std::string& listed = network.notes["ignore_unknown"];
    listed += fmt::format("{}{}", listed.empty() ? "" : ",", index);
  }
  Shape shape = x->shape;
  shape.push_back(column.inputs());
  return keep({{shape, draft_.add({{"one_hot"}, {units}, column.inputs()})}, x->batch_axis});
}

// The operators that turn a classifier's scores into labels.
Ref Tracer::label(const Call& call) {
  Network& network = draft_.network;
  const auto is_label = [&](Ref x) {
    return x->holds<Units>() && draft_.step_of(x->units(), "label") != nullptr;
  };
  const char* const refusal = "libmlp gives labels only as an output, beside their scores";
  if (call.op == "ArgMax") {
    const Ref x = call.input(0);
    require_whole_row(x, call.integer("axis", 0));
    require_whole_row(x);
    network.task = "classification";
    Shape shape = x->shape;
    shape.back() = 1;
    if (call.integer("keepdims", 1) == 0) shape.pop_back();
    return keep(
        {{shape, draft_.add({{"label"}, {x->units()}, 1, place_, refusal})}, x->batch_axis});
  }
  if (call.op == "Binarizer" && call.real("threshold", 0) == 0.5) {
    network.task = "multilabel";
    return apply({"label"}, {call.input(0)}, refusal);
  }
  if (call.op == "ZipMap") {
    network.classes = call.attribute("classlabels_strings").texts();
    if (network.classes.empty()) network.classes = call.attribute("classlabels_int64s").texts();
    return call.input(0);
  }
  if (call.is({"ArrayFeatureExtractor", "Gather"}) && call.input(1)->holds<Units>()) {
    if (!is_label(call.input(1))) fail(MLP_ERROR_FORMAT, "libmlp has no embedding");
    network.classes = call.input(0)->texts();
    return call.input(1);
  }
  return call.op == "Cast" && is_label(call.input(0)) ? call.input(0) : nullptr;
}

Network Tracer::finish(const std::vector<std::pair<std::string, Ref>>& outputs) && {
  Network& network = draft_.network;
  std::vector<Units> scores;
  std::vector<const Step*> labels;
  Units all;
  for (const auto& [name, value] : outputs) {
    if (!value->holds<Units>()) fail(MLP_ERROR_FORMAT, "'{}' does not depend on the input", name);
    const Units& units = value->units();
    if (const Step* step = draft_.step_of(units, "label")) {
      labels.push_back(step);
    } else if (std::ranges::find(scores, units) == scores.end()) {
      scores.push_back(units);
      all.insert(all.end(), units.begin(), units.end());
      for (std::size_t number = 1; number <= units.size(); ++number) {
        network.targets.push_back(units.size() == 1 ? name : fmt::format("{}_{}", name, number));
      }
    }
  }
  if (outputs.empty()) fail(MLP_ERROR_FORMAT, "the model has no output");
  if (scores.size() < 2) network.targets.clear();
  if (all.empty())
    all = network.task == "multilabel" ? outputs[0].second->units() : labels[0]->operands[0];
  for (const Step* step : labels) {
    // The likeliest class is the same before and after a softmax.
    const Step* softmax = draft_.step_of(all, "softmax");
    if (softmax == nullptr) softmax = draft_.step_of(all, "log_softmax");
    if (step->operands[0] != all && (softmax == nullptr || step->operands != softmax->operands)) {
      fail(MLP_ERROR_FORMAT, "{}: {}", step->place, step->refusal);
    }
  }
  // scikit-learn gives 1 - p and p for two classes.
  if (all.size() == 2 && all[0] == Unit{all[1].node, 0, {1, -1}} &&
      draft_.step_of({all[1]}, "sigmoid") != nullptr) {
    network.task = "classification";
    all.erase(all.begin());
  }
  // A data frame comes as one input for each column, under the column's name.
  if (input_names_.size() > 1 && input_names_.size() == network.columns.size()) {
    for (Index index = 0; Column & column : network.columns) column.name = input_names_[index++];
  }
  return std::move(draft_).finish(std::move(all));
}

}  // namespace mlp::exchange
