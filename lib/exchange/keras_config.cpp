#include "exchange/keras_config.hpp"

#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>

namespace mlp::exchange {
namespace {

using nlohmann::json;

constexpr int kMaxDepth = 64;

json parse_json(const std::string& text) {
  return json::parse(text, [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    if (depth <= kMaxDepth) return true;
    fail(MLP_ERROR_LIMIT, "its configuration nests past the limit of {} levels", kMaxDepth);
  });
}

// Null if `object` has no such member, or is no object.
const json& member(const json& object, const char* key) {
  static const json kNull;
  return object.contains(key) ? object.at(key) : kNull;
}

// Keras's rule for a class's group: "LeakyReLU" gives "leaky_re_lu".
std::string snake_case(const std::string& name) {
  const auto is = [&](int (*test)(int), std::size_t at) {
    return at < name.size() && test(static_cast<unsigned char>(name[at])) != 0;
  };
  std::string result;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at > 0 && is(isupper, at) && (is(islower, at - 1) || is(islower, at + 1))) result += '_';
    result += static_cast<char>(std::tolower(static_cast<unsigned char>(name[at])));
  }
  return result;
}

// A class or function of the user's own need not do what Keras's of that name does.
bool is_own(const json& entry) {
  const json& module = member(entry, "module");
  const std::string name = module.is_string() ? module.get<std::string>() : "";
  return name.find("keras") == std::string::npos && !name.starts_with("tensorflow");
}

std::string class_of(const json& entry) {
  const std::string name = entry.at("class_name");
  return member(entry, "registered_name").is_string() && is_own(entry) ? "custom " + name : name;
}

bool is_model(const json& entry) {
  const std::string kind = class_of(entry);
  return kind == "Sequential" || kind == "Functional" || kind == "Model";
}

void collect_numbers(const json& value, std::vector<double>& numbers) {
  if (value.is_number()) numbers.push_back(value.get<double>());
  if (value.is_boolean()) numbers.push_back(value.get<bool>() ? 1 : 0);
  if (value.is_array()) {
    for (const json& item : value) collect_numbers(item, numbers);
  }
  // Tuples, NumPy arrays and tensors are wrapped in objects.
  for (const char* key : {"config", "value", "items"}) {
    if (value.contains(key)) collect_numbers(value.at(key), numbers);
  }
}

// The layers that a call names: ["dense", 0, 0] anywhere within it, in Keras 2 and 3 alike.
void collect_sources(const json& value, std::vector<std::string>& sources) {
  if (value.is_array() && value.size() >= 3 && value[0].is_string() && value[1].is_number()) {
    sources.push_back(value[0]);
  }
  if (member(value, "training") == true) {
    fail(MLP_ERROR_FORMAT, "it is called with training=True, and so predicts as in training");
  }
  if (!value.is_structured()) return;
  for (const json& item : value) collect_sources(item, sources);
}

void require_source(const json& calls, const std::string& previous) {
  std::vector<std::string> sources;
  collect_sources(calls, sources);
  if (sources == std::vector{previous}) return;
  fail(MLP_ERROR_FORMAT,
       "it takes '{}', not just '{}': libmlp has no skip connections, branches or shared layers",
       fmt::join(sources, "' and '"), previous);
}

class Parser {
 public:
  KerasModel model;

  void add_model(const json& entry, const LayerPlace& place) {
    const json& config = entry.at("config");
    const json& layers = config.is_array() ? config : config.at("layers");
    const bool is_graph = config.contains("input_layers");
    note_input(member(config, "build_input_shape"));
    std::map<std::string, int> counts;
    std::string previous;
    for (const json& layer : layers) {
      const std::string name = layer.at("config").at("name");
      const std::string group = snake_case(layer.at("class_name"));
      const int count = counts[group]++;
      LayerPlace inner = place;
      inner.names.push_back(name);
      inner.groups.push_back(count == 0 ? group : fmt::format("{}_{}", group, count));
      in_context(fmt::format("the {} layer '{}'", class_of(layer), name), [&] {
        if (is_graph && !previous.empty()) {
          if (class_of(layer) == "InputLayer") fail(MLP_ERROR_FORMAT, "it is a second input");
          require_source(layer.at("inbound_nodes"), previous);
        }
        add_layer(layer, inner);
      });
      previous = name;
    }
    if (is_graph)
      in_context("the output", [&] { require_source(config.at("output_layers"), previous); });
  }

  void note_loss(const json& loss) {
    if ((loss.is_array() || (loss.is_object() && !loss.contains("config"))) && loss.size() == 1) {
      return note_loss(loss.front());
    }
    const json& config = member(loss, "config");
    const json& name = loss.is_string()     ? loss
                       : config.is_string() ? config
                                            : member(loss, "class_name");
    if (!name.is_string()) return;
    model.loss = snake_case(name);
    std::erase(model.loss, '_');
    model.from_logits = member(config, "from_logits") == true;
  }

 private:
  void note_input(const json& shape) {
    if (!model.input.empty() || !model.layers.empty()) return;
    const json& extents = shape.contains("items") ? shape.at("items") : shape;
    if (!extents.is_array()) return;
    for (std::size_t axis = 1; axis < extents.size(); ++axis) {
      if (!extents[axis].is_number_integer() || axis > kMaxRank) {
        fail(MLP_ERROR_FORMAT, "the input has no fixed width");
      }
      model.input.push_back(extents[axis]);
    }
    if (extents.size() == 1) model.input = {1};
  }

  void add_layer(const json& entry, const LayerPlace& place) {
    if (is_model(entry)) return add_model(entry, place);
    const std::string kind = class_of(entry);
    const json& config = entry.at("config");
    note_input(member(config, "batch_shape"));
    note_input(member(config, "batch_input_shape"));
    if (kind == "InputLayer") return;

    KerasLayer layer{kind, place};
    for (const auto& item : config.items()) {
      std::vector<double> numbers;
      collect_numbers(item.value(), numbers);
      if (!numbers.empty()) layer.numbers[item.key()] = std::move(numbers);
      if (item.value().is_string()) layer.texts[item.key()] = item.value();
    }
    // An activation is a name, a function or a layer of its own.
    const json& activation = member(config, "activation");
    const json& details = member(activation, "config");
    if (!activation.is_null() && !activation.is_string() && !details.is_object()) {
      const std::string name = details.is_string() ? details.get<std::string>() : "function";
      layer.texts["activation"] = is_own(activation) ? "custom " + name : name;
    }
    model.layers.push_back(std::move(layer));
    if (details.is_object()) {
      LayerPlace nowhere = place;  // the weights of the layer itself are not the activation's
      nowhere.groups.emplace_back("activation");
      nowhere.names.emplace_back("activation");
      add_layer(activation, nowhere);
    }
  }
};

}  // namespace

std::vector<double> KerasLayer::list(std::string_view key) const {
  const auto found = numbers.find(key);
  return found == numbers.end() ? std::vector<double>() : found->second;
}

double KerasLayer::number(std::string_view key, double otherwise) const {
  const std::vector<double> values = list(key);
  if (values.size() > 1) fail(MLP_ERROR_FORMAT, "its {} is not one number", key);
  return values.empty() ? otherwise : values.front();
}

std::string KerasLayer::text(std::string_view key) const {
  const auto found = texts.find(key);
  return found == texts.end() ? "" : found->second;
}

KerasModel parse_keras(const std::string& config, const std::string& training) try {
  const json root = parse_json(config);
  if (!is_model(root)) {
    fail(MLP_ERROR_FORMAT, "the model is of the class {}, whose code the file does not hold",
         root.at("class_name").get<std::string>());
  }
  Parser parser;
  parser.add_model(root, {});
  parser.note_loss(member(member(root, "compile_config"), "loss"));
  if (!training.empty()) parser.note_loss(member(parse_json(training), "loss"));
  return std::move(parser.model);
} catch (const json::exception& error) {
  fail(MLP_ERROR_FORMAT, "its configuration is damaged: {}", error.what());
}

}  // namespace mlp::exchange
