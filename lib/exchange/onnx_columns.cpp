#include "exchange/onnx_columns.hpp"

#include <algorithm>
#include <cmath>

#include "exchange/onnx_constants.hpp"

namespace mlp::exchange {
namespace {

// Stands for a free batch size in shape arithmetic: a prime, so that no width divides it.
constexpr Index kSomeBatch = 1'000'003;

Flow flow_of(const Port& input) {
  Shape shape = input.shape;
  if (shape.empty() || shape.size() > kMaxRank ||
      std::count(shape.begin() + 1, shape.end(), Port::kFree) > 0) {
    fail(MLP_ERROR_FORMAT, "the input '{}' has no fixed width", input.name);
  }
  if (shape.size() == 1 && shape.front() != Port::kFree) return {shape, shape.front()};  // one row
  if (shape.front() == Port::kFree) shape.front() = kSomeBatch;
  return {shape, size_of(std::span(shape).subspan(1))};
}

}  // namespace

ColumnTracer::ColumnTracer(const Graph& graph) : graph_(graph) {
  // Each input that matters has a weight, so a small file cannot honestly ask for much tracing.
  units_left_ = Index{1} << 20;
  for (const auto& [name, constant] : graph.constants) units_left_ += 4 * size_of(constant.shape);

  // A data frame comes as one input for each column, under the column's name.
  const bool named = graph.inputs.size() > 1 &&
                     std::ranges::all_of(
                         graph.inputs, [](const Port& input) { return flow_of(input).width == 1; });
  for (const Port& input : graph.inputs) {
    Traced value{flow_of(input)};
    if (value.flow.width > std::min<Index>(units_left_, MLP_MAX_WIDTH)) {
      fail(MLP_ERROR_LIMIT, "the input '{}' is {} wide, which is past the limit for this file",
           input.name, value.flow.width);
    }
    for (Index unit = 0; unit < value.flow.width; ++unit) {
      value.units.push_back({.column = std::ssize(columns_)});
      columns_.push_back({.name = named ? input.name : ""});
    }
    store(input.name, std::move(value));
  }
}

bool ColumnTracer::arranges_columns(const Node& node) {
  return node.is({"Concat", "FeatureVectorizer", "Gather", "ArrayFeatureExtractor", "Slice",
                  "OneHotEncoder", "Imputer", "Where"});
}

const ColumnTracer::Traced& ColumnTracer::traced(const std::string& value) const {
  const auto found = values_.find(value);
  if (found == values_.end()) fail(MLP_ERROR_FORMAT, "'{}' is not made of input columns", value);
  return found->second;
}

void ColumnTracer::store(const std::string& value, Traced result) {
  units_left_ -= std::ssize(result.units);
  if (units_left_ < 0) fail(MLP_ERROR_LIMIT, "the work on the input columns is past the limit");
  values_[value] = std::move(result);
}

ColumnTracer::Traced ColumnTracer::join(const Node& node) const {
  Traced result{flow(node.input(0))};
  for (const std::string& input : node.inputs) {
    const Traced& part = traced(input);
    part.flow.require_flat();
    const Index rank = std::ssize(part.flow.shape);
    if (axis_index(node.integer("axis", -1), rank) != rank - 1 ||
        std::ssize(result.units) > units_left_) {
      fail(MLP_ERROR_FORMAT, "libmlp can join columns only, each once");
    }
    result.units.insert(result.units.end(), part.units.begin(), part.units.end());
  }
  result.flow.shape.back() = result.flow.width = std::ssize(result.units);
  return result;
}

ColumnTracer::Traced ColumnTracer::select(const Node& node) const {
  const Traced& source = traced(node.input(0));
  source.flow.require_flat();
  Traced result{source.flow};
  for (const Index index : selected(graph_, node, source.flow.shape)) {
    result.units.push_back(source.units[index]);
  }
  result.flow.shape.back() = result.flow.width = std::ssize(result.units);
  return result;
}

ColumnTracer::Traced ColumnTracer::encode(const Node& node) {
  const Traced& source = traced(node.input(0));
  const bool plain = source.flow.width == 1 && source.units.front().map == UnitMap{};
  Column* column = plain ? &columns_[source.units.front().column] : nullptr;
  if (!plain || column->fill || !column->categories.empty()) {
    fail(MLP_ERROR_FORMAT, "libmlp can one-hot encode only a column as it stands in the data");
  }
  column->categories = node.attribute("cats_strings").as_texts();
  if (column->categories.empty()) column->categories = node.attribute("cats_int64s").as_texts();
  Traced result{{source.flow.shape, std::ssize(column->categories)}};
  result.flow.shape.push_back(result.flow.width);
  for (Index category = 0; category < result.flow.width; ++category) {
    result.units.push_back({source.units.front().column, category});
  }
  return result;
}

void ColumnTracer::fill(const Traced& value, const Tensor& fills) {
  const std::vector<double> numbers = value.flow.per_unit(fills);
  for (Index index = 0; const Unit& unit : value.units) {
    const double number = numbers[index++];
    Column& column = columns_[unit.column];
    if (std::isnan(number) || column.fill || !column.categories.empty()) continue;
    column.fill = unit.map.inverse(number);
  }
}

void ColumnTracer::follow(const Node& node) {
  if (node.op == "IsNaN") {
    gap_tests_[node.output()] = node.input(0);
  } else if (node.is({"Concat", "FeatureVectorizer"})) {
    store(node.output(), join(node));
  } else if (node.is({"Gather", "ArrayFeatureExtractor", "Slice"})) {
    if (graph_.find_constant(node, 0) != nullptr) fail(MLP_ERROR_FORMAT, "libmlp has no embedding");
    store(node.output(), select(node));
  } else if (node.op == "OneHotEncoder") {
    store(node.output(), encode(node));
  } else if (node.op == "Imputer") {
    if (!std::isnan(node.real("replaced_value_float", 0))) {
      fail(MLP_ERROR_FORMAT, "libmlp fills only gaps that are NaN");
    }
    fill(traced(node.input(0)), node.attribute("imputed_value_floats"));
    store(node.output(), traced(node.input(0)));
  } else if (node.op == "Where" && gap_tests_[node.input(0)] == node.input(2)) {
    fill(traced(node.input(2)), graph_.constant(node, 1));
    store(node.output(), traced(node.input(2)));
  } else {
    Traced value = traced(node.input(graph_.find_constant(node, 0) == nullptr ? 0 : 1));
    // scikit-learn casts a column of codes to integers before it encodes them.
    const bool to_codes = node.op == "Cast" &&
                          static_cast<Element>(node.integer("to", 0)) == Element::int64 &&
                          std::ranges::any_of(graph_.nodes, [&](const Node& other) {
                            return other.op == "OneHotEncoder" && other.input(0) == node.output();
                          });
    const auto maps = to_codes ? std::vector<UnitMap>() : unit_maps(graph_, node, value.flow);
    if (!maps) refuse_operator(node);
    for (Index index = 0; const UnitMap& map : *maps) {
      Unit& unit = value.units[index++];
      unit.map = unit.map.then(map);
    }
    store(node.output(), std::move(value));
  }
}

std::vector<UnitMap> ColumnTracer::maps(const std::string& value) const {
  std::vector<UnitMap> result;
  for (const Unit& unit : traced(value).units) result.push_back(unit.map);
  return result;
}

void ColumnTracer::connect(const std::string& value, Network& network) const {
  std::vector<Index> first_input{0};
  for (const Column& column : columns_) first_input.push_back(first_input.back() + column.inputs());
  const Index inputs = first_input.back();
  std::vector<Index> places;
  for (const Unit& unit : traced(value).units) {
    places.push_back(first_input[unit.column] + unit.category);
  }
  if (std::ranges::any_of(columns_, [](const Column& column) {
        return column.fill || !column.name.empty() || !column.categories.empty();
      })) {
    network.columns = columns_;
  }

  Scaling scaling{std::vector(inputs, 0.0), std::vector(inputs, 1.0)};
  std::vector<bool> used(inputs);
  for (Index unit = 0; const Index place : places) {
    if (used[place]) fail(MLP_ERROR_FORMAT, "the network takes input {} twice", place + 1);
    used[place] = true;
    scaling.offset[place] = network.input_scaling.offset[unit];
    scaling.scale[place] = network.input_scaling.scale[unit++];
  }
  network.input_scaling = std::move(scaling);

  DenseLayer& layer = network.layers.front();
  if (layer.inputs == inputs && std::ranges::is_sorted(places)) return;
  if (inputs * layer.outputs > MLP_MAX_PARAMETERS) {
    fail(MLP_ERROR_LIMIT, "the weights are past the limit of {}", Index{MLP_MAX_PARAMETERS});
  }
  Floats weight(layer.outputs * inputs);  // zero for an input that the graph drops
  for (Index output = 0; output < layer.outputs; ++output) {
    for (Index unit = 0; unit < layer.inputs; ++unit) {
      weight[output * inputs + places[unit]] = layer.weight[output * layer.inputs + unit];
    }
  }
  layer.weight = std::move(weight);
  layer.inputs = inputs;
}

}  // namespace mlp::exchange
