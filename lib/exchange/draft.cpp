#include "exchange/draft.hpp"

#include <cmath>
#include <set>

namespace mlp::exchange {
namespace {

// Box-Cox adds 1 to a power, which drowns a tiny one. Powers below this size are rescaled first.
constexpr double kSmallPower = 1e-3;

Integers columns_of(std::span<const Unit> units) {
  Integers columns;
  for (const Unit& unit : units) columns.push_back(unit.column);
  return columns;
}

std::vector<Affine> maps_of(const Units& units) {
  std::vector<Affine> maps;
  for (const Unit& unit : units) maps.push_back(unit.map);
  return maps;
}

// Whether `units` are all the results of one step, in order.
bool is_whole(const Units& units, const std::vector<Step>& steps) {
  return std::ranges::count(units, units[0].node, &Unit::node) == std::ssize(units) &&
         columns_of(units) == range(0, steps[units[0].node].width);
}

// If all the units have the same gain and no shift, removes that gain and returns it; otherwise 1.
double take_gain(Units& units) {
  const double gain = units[0].map.gain;
  if (!all_equal(maps_of(units), {.gain = gain})) return 1;
  for (Unit& unit : units) unit.map = {};
  return gain;
}

// Whether it is a power that a few products give, for negative values too.
bool is_product(const Function& function) {
  const double exponent = function.name == "pow" ? function.parameters[0] : 0;
  return exponent >= 2 && exponent <= 64 && exponent == std::floor(exponent);
}

bool is_transform(const Function& function) {
  static const std::set<std::string> kNames{"log", "asinh", "power",
                                            "pow", "sinh",  "inverse_power"};
  return kNames.contains(function.name) && !is_product(function);
}

// The step's matrix as (outputs, inputs), with its column i in column `places[i]`.
template <class List>
List arranged(const Step& step, const List& matrix, const Integers& places, Index inputs) {
  const Index count = std::ssize(places);
  if (step.by_outputs && places == range(0, inputs)) return matrix;
  if (inputs * step.width > MLP_MAX_PARAMETERS) {
    fail(MLP_ERROR_LIMIT, "the weights are past the limit of {}", Index{MLP_MAX_PARAMETERS});
  }
  constexpr Index kBlock = 16;  // one cache line each way
  List result(step.width * inputs);
  for (Index first = 0; first < count; first += kBlock) {
    for (Index output = 0; output < step.width; ++output) {
      for (Index input = first; input < std::min(first + kBlock, count); ++input) {
        result[output * inputs + places[input]] =
            matrix[step.by_outputs ? output * count + input : input * step.width + output];
      }
    }
  }
  return result;
}

// Turns steps into nodes.
class Lowering {
 public:
  Lowering(const std::vector<Step>& steps, Network& network)
      : steps_(steps), network_(network), uses_(steps.size()), nodes_(steps.size()) {
    for (const Column& column : network.columns) {
      first_input_.push_back(first_input_.back() + column.inputs());
    }
    network.inputs = Side(first_input_.back());
    network.append({MLP_NODE_INPUT, first_input_.back()});
  }

  void run(Units outputs) {
    network_.outputs = Side(std::ssize(outputs));
    for (Index column = 0; Unit & unit : outputs) settle_output(unit, column++);
    count_uses(outputs);
    for (Index index = std::ssize(steps_) - 1; index > 0; --index) {
      if (uses_[index] == 0 || !is_computed(steps_[index])) continue;
      for (const Units& operand : steps_[index].operands) count_uses(operand);
    }
    for (std::size_t index = 1; index < steps_.size(); ++index) {
      Index& uses = uses_[steps_[index].unbiased];
      if (uses_[index] > 0 && uses > 0) ++uses;
    }
    for (std::size_t index = 1; index < steps_.size(); ++index) {
      if (uses_[index] > 0 && is_computed(steps_[index])) nodes_[index] = emit(steps_[index]);
    }
    node_of(outputs);
  }

 private:
  // A unit that is an affine map of one of the model's inputs, after its transform.
  struct Input {
    Index index;
    Affine map;
    Transform transform;
  };

  static bool is_computed(const Step& step) {
    return step.function.name != "one_hot" && !is_transform(step.function);
  }

  void count_uses(const Units& units) {
    std::set<Index> used;
    for (const Unit& unit : units) used.insert(unit.node);
    for (const Index step : used) ++uses_[step];
    input_uses_ +=
        std::ranges::any_of(units, [&](const Unit& unit) { return as_input(unit).has_value(); });
  }

  // Moves the end of the work on an output into that column's transform and scaling.
  void settle_output(Unit& unit, Index column) {
    const Step& step = steps_[unit.node];
    const auto& [name, parameters] = step.function;
    Transform transform{MLP_TRANSFORM_NONE, 0, unit.map(0), unit.map.gain};
    if (name == "inverse_log") transform.kind = MLP_TRANSFORM_LOG;
    if (name == "sinh") transform.kind = MLP_TRANSFORM_ASINH;
    if (name == "inverse_power" || name == "pow") transform.kind = MLP_TRANSFORM_POWER;
    if (transform.kind != MLP_TRANSFORM_NONE && unit.map.gain != 0) {
      unit = step.operands[0][unit.column];
      if (name == "inverse_power") transform.power = parameters[0];
      if (name == "pow") {
        const double gain = std::abs(unit.map.gain);
        const double size = gain > 0 && gain < kSmallPower ? gain : 1;
        transform.power = 1 / parameters[0];
        transform.width *= std::pow(size, parameters[0]);
        unit.map = unit.map.then({size, parameters[0] / size});
      }
      network_.outputs.transforms[column] = transform;
    }
    // No scaling can ignore an output, and an input's own map belongs to the inputs' scaling.
    if (unit.map.gain == 0 || as_input(unit)) return;
    network_.outputs.offset[column] = unit.map(0);
    network_.outputs.scale[column] = std::exchange(unit.map, {}).gain;
  }

  [[nodiscard]] std::optional<Input> as_input(const Unit& unit) const {
    if (unit.node == 0) return Input{first_input_[unit.column], unit.map};
    const Step& step = steps_[unit.node];
    const auto& [name, parameters] = step.function;
    if (name == "one_hot") {
      return Input{first_input_[step.operands[0][0].column] + unit.column, unit.map};
    }
    if (is_computed(step) || name == "sinh" || name == "inverse_power") return {};
    const Unit& raw = step.operands[0][unit.column];
    if (raw.node != 0 || raw.map.gain == 0) return {};
    Input input{first_input_[raw.column],
                unit.map,
                {name == "log"     ? MLP_TRANSFORM_LOG
                 : name == "asinh" ? MLP_TRANSFORM_ASINH
                                   : MLP_TRANSFORM_POWER,
                 parameters.empty() ? 0 : parameters[0], raw.map.inverse()(0), 1 / raw.map.gain}};
    if (name == "pow") {
      const double gain = std::abs(unit.map.gain);
      const double size = gain * kSmallPower > 1 ? 1 / gain : 1;
      input.transform.width *= std::pow(size, 1 / parameters[0]);
      input.map = Affine{0, parameters[0] * size, size}.then(unit.map);
    }
    return input;
  }

  // The same unit in terms of nodes. An input's first use settles its transform and scaling.
  Unit resolve(const Unit& unit) {
    const std::optional<Input> input = as_input(unit);
    if (!input) {
      if (nodes_[unit.node] > 0) return {nodes_[unit.node], unit.column, unit.map};
      fail(MLP_ERROR_FORMAT,
           "{}: libmlp has logarithms, roots and divisions only as the transform of an input, and "
           "their inverses only as that of an output",
           steps_[unit.node].place);
    }
    const auto& [index, map, transform] = *input;
    if (map.gain == 0) return {0, index, map};  // no scaling can ignore an input
    const auto [settled, is_first] = settled_.emplace(index, map);
    if (is_first) {
      network_.inputs.transforms[index] = transform;
      network_.inputs.offset[index] = map.inverse()(0);
      network_.inputs.scale[index] = 1 / map.gain;
    } else if (network_.inputs.transforms[index] != transform) {
      fail(MLP_ERROR_FORMAT,
           "input {} is used in two forms, such as x and log(x), but libmlp gives an input one "
           "transform",
           index + 1);
    }
    return {0, index, map == settled->second ? Affine{} : settled->second.inverse().then(map)};
  }

  Units resolve(Units units) {
    for (Unit& unit : units) unit = resolve(unit);
    return units;
  }

  // A node with the columns of resolved `units`, before their maps.
  Index gather(const Units& units) {
    Integers parts;
    for (auto first = units.begin(); first != units.end();) {
      const auto end = std::find_if(first, units.end(),
                                    [&](const Unit& unit) { return unit.node != first->node; });
      Node select{MLP_NODE_SELECT, end - first, {first->node}};
      select.columns = columns_of({first, end});
      const bool takes_all = select.columns == range(0, network_.nodes[first->node].width);
      parts.push_back(takes_all ? first->node : network_.append(std::move(select)));
      first = end;
    }
    if (parts.size() == 1) return parts[0];
    return network_.append({MLP_NODE_CONCATENATE, std::ssize(units), parts});
  }

  [[nodiscard]] bool is_only_use(const Units& units) const {
    return is_whole(units, steps_) && uses_[units[0].node] == 1;
  }

  Index node_of(const Units& units) {
    const Units resolved = resolve(units);
    return network_.map(gather(resolved), maps_of(resolved), is_only_use(units));
  }

  Index emit_dense(const Step& step) {
    if (nodes_[step.unbiased] > 0 &&
        !all_equal(step.bias, 0)) {  // the product is needed without its bias too
      std::vector<Affine> shifts;
      for (const double bias : step.bias) shifts.push_back({.shift = bias});
      return network_.map(nodes_[step.unbiased], shifts, false);
    }
    const Units units = resolve(step.operands[0]);
    // A chain stays a chain if its first layer reorders or drops inputs: those get zero weights.
    Integers places = columns_of(units);
    const bool takes_inputs = input_uses_ == 1 &&
                              std::ranges::count(units, 0, &Unit::node) == std::ssize(units) &&
                              std::set(places.begin(), places.end()).size() == places.size();
    if (!takes_inputs) places = range(0, std::ssize(units));
    Node node{MLP_NODE_DENSE, step.width, {takes_inputs ? 0 : gather(units)}};
    const Index inputs = network_.nodes[node.sources[0]].width;
    node.weight.shape = {step.width, inputs};
    if (const auto* floats = std::get_if<Floats>(&step.matrix->elements)) {
      node.weight.elements = arranged(step, *floats, places, inputs);
    } else {
      node.weight.elements = arranged(step, step.matrix->numbers(), places, inputs);
      network_.float64 |= step.matrix->holds<Doubles>();
    }
    node.bias = step.bias.empty() ? Doubles(step.width) : step.bias;
    if (step.factor != 1 || !all_equal(maps_of(units), {})) {
      node.visit_weights([&]<class List>(List& weights) {
        for (Index output = 0; output < step.width; ++output) {
          for (Index input = 0; input < std::ssize(units); ++input) {
            auto& weight = weights[output * inputs + places[input]];
            const Affine& map = units[input].map;
            node.bias[output] += step.factor * weight * map(0);
            weight = static_cast<typename List::value_type>(step.factor * weight * map.gain);
          }
        }
      });
    }
    return network_.append(std::move(node));
  }

  Index emit_power(const Units& units, int exponent) {
    if (exponent == 1) return node_of(units);
    if (exponent % 2 == 0) {
      const bool in_place = exponent == 2 && is_only_use(units);
      return network_.activate(emit_power(units, exponent / 2), {"square"}, in_place);
    }
    const Index base = node_of(units);
    Index result = base;
    while (--exponent > 0) {
      result = network_.append({MLP_NODE_MULTIPLY, std::ssize(units), {result, base}});
    }
    return result;
  }

  Index emit(const Step& step) {
    if (!step.refusal.empty()) fail(MLP_ERROR_FORMAT, "{}: {}", step.place, step.refusal);
    Function function = step.function;
    std::vector<Units> operands = step.operands;
    const std::string& name = function.name;
    if (name == "dense") return emit_dense(step);
    if (name == "pow") return emit_power(operands[0], static_cast<int>(function.parameters[0]));

    // A factor stays outside the weights where the node has a place for it, as in the source.
    Node node{.width = step.width};
    if (name == "add") node.constant = take_gain(operands[1]);
    if (name == "sine" && operands[0][0].map.gain > 1 && operands[0][0].map.gain < 1e3) {
      function.parameters[0] *= take_gain(operands[0]);
    }
    for (const Units& operand : operands) node.sources.push_back(node_of(operand));
    if (name == "layer_norm") {
      node.kind = MLP_NODE_LAYER_NORM;
      node.constant = function.parameters[0];
      node.gain.assign(step.width, 1);
      node.bias.assign(step.width, 0);
    } else if (operands.size() > 1) {
      node.kind = name == "add" ? MLP_NODE_ADD : name == "mean" ? MLP_NODE_MEAN : MLP_NODE_MULTIPLY;
    } else {
      if (name == "inverse_log") function.name = "exp";
      return network_.activate(node.sources[0], function, is_only_use(operands[0]));
    }
    return network_.append(std::move(node));
  }

  const std::vector<Step>& steps_;
  Network& network_;
  Integers uses_;   // of each step, by the operands of other steps and by the outputs
  Integers nodes_;  // that hold each step's results; 0 if none does
  Index input_uses_ = 0;
  Integers first_input_{0};          // of each column
  std::map<Index, Affine> settled_;  // the scaling of each input that has been used
};

}  // namespace

Units Draft::add(Step step) {
  if (step.width == 0) step.width = std::ssize(step.operands[0]);
  Units units;
  for (const Index column : range(0, step.width)) units.push_back({std::ssize(steps), column});
  steps.push_back(std::move(step));
  return units;
}

const Step* Draft::step_of(const Units& units, std::string_view name) const {
  const Step& step = steps[units[0].node];
  const bool fits =
      step.function.name == name && is_whole(units, steps) && all_equal(maps_of(units), {});
  return fits ? &step : nullptr;
}

Network Draft::finish(Units outputs) && {
  Lowering(steps, network).run(std::move(outputs));
  if (std::ranges::count(network.nodes, MLP_NODE_DENSE, &Node::kind) == 0) {
    fail(MLP_ERROR_FORMAT, "the model has no dense layer");
  }
  // A parameter such as 0.2 keeps its look in whichever precision the file stored it.
  for (Node& node : network.nodes) {
    for (double& value : node.activation.parameters) {
      if (!network.float64) value = as_written(static_cast<float>(value));
    }
  }
  if (all_equal(network.columns, {})) network.columns.clear();
  return std::move(network);
}

}  // namespace mlp::exchange
