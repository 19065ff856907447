#include "train/fit_scaling.hpp"

#include <charconv>
#include <cmath>

#include "train/robust_scaling.hpp"
#include "train/statistics.hpp"

namespace mlp::train {
namespace {

// One-hot and other 0/1 inputs stay as they are: scaled, a rare category would become an outlier
// and its zeros could not be skipped. `is_provisional` says that a constant column may yet vary.
Scaling make_scaling(const Network& network, mlp_side side, ScaleMethod method,
                     const Statistics& all, std::vector<Transform> transforms,
                     bool is_provisional) {
  const Index width = std::ssize(all.mean);
  std::vector<double> offset(width, 0.0);
  std::vector<double> scale(width, method == ScaleMethod::byte ? 255.0 : 1.0);
  for (Index i = 0; i < width; ++i) {
    if (method == ScaleMethod::none || method == ScaleMethod::byte) {
      if (network.precision() == Precision::float64 ||
          std::max(-all.minimum[i], all.maximum[i]) <= std::numeric_limits<float>::max())
        continue;
      fail(MLP_ERROR_DATA, network.describe(side, i),
           " has values too large for float32: use standard scaling");
    }
    if (!varies(all, i)) {
      offset[i] = all.minimum[i];
      if (is_provisional && std::isnormal(offset[i])) scale[i] = std::abs(offset[i]);
    } else if (method == ScaleMethod::minmax) {
      offset[i] = all.minimum[i];
      scale[i] = all.maximum[i] - all.minimum[i];
    } else if (side == MLP_OUTPUTS || !is_indicator(all, i)) {
      offset[i] = all.mean[i];
      scale[i] = all.deviation[i];
    }
  }
  return {std::move(offset), std::move(scale), std::move(transforms)};
}

// What "auto" means for the targets. An output activation says what range they have already.
ScaleSpec usual_target_scale(const Network& network) {
  const std::vector<Index>& members = network.graph.members();
  const bool is_linear = network.task == Task::regression &&
                         network.graph.output_activation() == Activation{} &&
                         network.graph[members.front()].activation == Activation{};
  return {is_linear ? ScaleMethod::robust : ScaleMethod::none};
}

// The column that `key` names or numbers.
Index find_column(const std::string& key, const std::vector<std::string>& names, Index count,
                  const char* option) {
  if (const Index found = match_names({&key, 1}, names)[0]; found >= 0) return found;
  Index number = -1;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), number);
  if (error == std::errc{} && end == key.data() + key.size() && number >= 0 && number < count)
    return number;
  fail(MLP_ERROR_ARGUMENT, "option ", option, ": '", key,
       "' is neither the name of one column nor a number from 0 to ", count - 1);
}

std::vector<Transform> transforms_to_use(const Network& network, const Settings& settings,
                                         mlp_side side) {
  if (!network.scaling_is_final[side] && settings.scale_of(side))
    return transforms_of(*settings.scale_of(side), network, side);
  return network.scaling[side].has_transforms() ? network.scaling[side].transforms()
                                                : std::vector<Transform>();
}

// Fits one side as `spec` says, which then says what was done. `all` starts as the rows' statistics
// without transforms, and ends as those that the scaling goes by.
Scaling fit_side(const Network& network, mlp_side side, ScaleSpec& spec, const Subset& rows,
                 Statistics& all, const Group& group) {
  std::vector<Transform> transforms = transforms_of(spec, network, side);
  const bool is_robust = spec.method == ScaleMethod::robust;
  std::vector<Treatment> treatments(all.mean.size());
  if (is_robust) treatments = robust_treatments(rows, side, all, group);
  transforms.resize(treatments.size());
  bool transforms_any = false;
  bool treats_any = false;
  for (std::size_t i = 0; i < treatments.size(); ++i) {
    if (transforms[i].is_none()) {
      transforms[i] = treatments[i].transform;
    } else {
      treatments[i] = {};
    }
    transforms_any |= !transforms[i].is_none();
    treats_any |= treatments[i] != Treatment{};
  }
  if (transforms_any) all = statistics_of(rows, side, transforms, group);
  for (std::size_t i = 0; i < treatments.size(); ++i) {
    if (treatments[i].is_constant) all.minimum[i] = all.maximum[i] = all.mean[i];
    if (treatments[i].rare_scale > 0) all.deviation[i] = treatments[i].rare_scale;
  }
  if (is_robust && !treats_any) spec.method = ScaleMethod::standard;
  return make_scaling(network, side, spec.method, all, std::move(transforms), false);
}

}  // namespace

// The pixels of an image share one scale: most get bright somewhere, and most get dark. A table of
// counts or of a sensor's readings does not span the range like that.
bool holds_images(const Subset& rows, const Statistics& inputs, const Group& group) {
  constexpr Index kLeastPixels = 64;
  const bool bytes = group.max(rows.dataset().rows.features.type == MLP_UINT8 ? 0 : 1) == 0;
  const Index width = std::ssize(inputs.maximum);
  Index spanning = 0;
  for (Index i = 0; i < width; ++i) spanning += inputs.maximum[i] - inputs.minimum[i] > 127 ? 1 : 0;
  return bytes && width >= kLeastPixels && 2 * spanning > width;
}

void silence_constant_inputs(Network& network, const Statistics& inputs) {
  for (const Index index : network.graph.layers()) {
    const Node& node = network.graph[index];
    for (Index input = 0; node.sources[0] == 0 && input < network.inputs(); ++input) {
      for (Index output = 0; !varies(inputs, input) && output < node.width; ++output)
        network.parameters.set(node.layer.position(input, output), 0);
    }
  }
}

void reopen_scaling(Network& network, Settings& settings) {
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    if (network.scaling[side].has_transforms() ||
        (side == MLP_OUTPUTS && usual_target_scale(network).is_none()))
      continue;
    network.scaling_is_final[side] = false;
    settings.scale_of(side).emplace();
  }
}

std::vector<Transform> transforms_of(const ScaleSpec& spec, const Network& network, mlp_side side) {
  if (spec.for_all.is_none() && spec.by_column.empty()) return {};
  const std::vector<Column>& columns = network.schema.columns;
  const bool of_inputs = side == MLP_INPUTS;
  std::vector<std::string> names = of_inputs ? std::vector<std::string>() : network.schema.targets;
  for (std::size_t i = 0; of_inputs && i < columns.size(); ++i) names.push_back(columns[i].name);
  const auto is_categorical = [&](Index column) {
    return of_inputs && !columns.empty() && !columns[column].categories.empty();
  };

  const Index count = of_inputs ? network.columns() : network.outputs();
  std::vector<Transform> by_column(count, spec.for_all);
  for (const auto& [key, transform] : spec.by_column) {
    const Index column = find_column(key, names, count, of_inputs ? "scale" : "target_scale");
    if (is_categorical(column) && !transform.is_none())
      fail(MLP_ERROR_ARGUMENT, "option scale: ", network.schema.describe_column(column),
           " holds categories, which take no transform");
    by_column[column] = transform;
  }
  std::vector<Transform> transforms;
  for (Index column = 0; column < count; ++column) {
    if (is_categorical(column)) {
      transforms.resize(transforms.size() + columns[column].inputs());
    } else {
      transforms.push_back(by_column[column]);
    }
  }
  return transforms;
}

void check_domains(const Subset& rows, const Settings& settings, const Group& group) {
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    const std::vector<Transform> transforms = transforms_to_use(rows.network(), settings, side);
    if (!transforms.empty()) statistics_of(rows, side, transforms, group);
  }
}

void fit_scaling(Network& network, Settings& settings, const Subset& rows, const Statistics& inputs,
                 const Group& group) {
  std::array scalings = network.scaling;
  std::array specs{settings.scale, settings.target_scale};
  std::array<Statistics, 2> used{inputs, {}};
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    if (network.scaling_is_final[side]) {
      if (network.scaling[side].has_transforms())
        statistics_of(rows, side, network.scaling[side].transforms(), group);
      continue;
    }
    if (!specs[side]) {
      specs[side] = side == MLP_OUTPUTS
                        ? usual_target_scale(network)
                        : ScaleSpec{holds_images(rows, inputs, group) ? ScaleMethod::byte
                                                                      : ScaleMethod::robust};
    }
    if (side == MLP_OUTPUTS && network.task != Task::regression) continue;
    if (side == MLP_OUTPUTS) used[side] = statistics_of(rows, side, {}, group);
    scalings[side] = fit_side(network, side, *specs[side], rows, used[side], group);
  }

  if (!network.scaling_is_final[MLP_INPUTS] && specs[0]->method != ScaleMethod::none &&
      specs[0]->method != ScaleMethod::byte)
    silence_constant_inputs(network, used[MLP_INPUTS]);
  settings.scale = specs[MLP_INPUTS];
  settings.target_scale = specs[MLP_OUTPUTS];
  network.scaling = std::move(scalings);
  network.scaling_is_final = {true, true};
  for (Index i = 0; i < network.inputs(); ++i) {
    network.input_minimum[i] = std::min(network.input_minimum[i], inputs.minimum[i]);
    network.input_maximum[i] = std::max(network.input_maximum[i], inputs.maximum[i]);
  }
}

void refine_scaling(Network& network, Training& training, const Subset& batch, const Group& group) {
  if (batch.total == 0) return;
  Settings& settings = training.settings;
  std::array seen = training.stepped_on;
  std::array scalings = network.scaling;
  std::array<ScaleSpec, 2> specs;
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    specs[side] = settings.scale_of(side).value_or(
        side == MLP_INPUTS ? ScaleSpec{} : usual_target_scale(network));
    if (specs[side].method == ScaleMethod::robust)
      specs[side].method = ScaleMethod::standard;  // which takes no quantiles
    if (network.scaling_is_final[side] || specs[side].is_none()) continue;
    std::vector<Transform> transforms = transforms_of(specs[side], network, side);
    seen[side] = merged(seen[side], statistics_of(batch, side, transforms, group));
    if (side == MLP_INPUTS && !settings.scale && holds_images(batch, seen[side], group))
      specs[side] = {ScaleMethod::byte};
    scalings[side] =
        make_scaling(network, side, specs[side].method, seen[side], std::move(transforms), true);
  }
  network.scaling = std::move(scalings);
  training.stepped_on = std::move(seen);
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    if (network.scaling_is_final[side] ||
        (!specs[side].is_none() && training.stepped_on[side].rows < kRowsForScaling))
      continue;
    network.scaling_is_final[side] = true;
    settings.scale_of(side) = specs[side];
  }
}

}  // namespace mlp::train
