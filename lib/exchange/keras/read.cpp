// Follows a Keras model's JSON, which is much the same in Keras 2 and 3.
#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "exchange/keras/keras.hpp"
#include "exchange/keras/layers.hpp"
#include "exchange/keras/zip_reader.hpp"

namespace mlp::exchange {
namespace {

using nlohmann::json;
using Named = std::vector<std::pair<std::string, Ref>>;

// Python writes these into JSON as bare words.
const std::map<std::string, double> kNonFinite{
    {"Infinity", INFINITY}, {"-Infinity", -INFINITY}, {"NaN", NAN}};

json parse_json(std::string_view text) {
  std::string quoted;
  for (bool in_string = false; !text.empty();) {
    const bool is_word = !in_string && std::ranges::any_of(kNonFinite, [&](const auto& word) {
      return text.starts_with(word.first);
    });
    const std::size_t size = is_word ? text.find_first_of("yN", 1) + 1 : text[0] == '\\' ? 2 : 1;
    in_string ^= text[0] == '"';
    quoted.append(is_word, '"').append(text.substr(0, size)).append(is_word, '"');
    text.remove_prefix(std::min(size, text.size()));
  }
  return json::parse(quoted, [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    constexpr int kMaxDepth = 64;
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

// Tuples, NumPy arrays and tensors are wrapped in objects.
const json& unwrapped(const json& value) {
  for (const char* key : {"config", "value", "items"}) {
    if (value.contains(key)) return unwrapped(value.at(key));
  }
  return value;
}

void collect_numbers(const json& wrapped, Doubles& numbers) {
  const json& value = unwrapped(wrapped);
  if (value.is_number()) numbers.push_back(value);
  if (value.is_boolean()) numbers.push_back(value.get<bool>() ? 1 : 0);
  if (value.is_string() && kNonFinite.contains(value)) numbers.push_back(kNonFinite.at(value));
  if (!value.is_array()) return;
  for (const json& item : value) collect_numbers(item, numbers);
}

// A tensor is written as ["dense", 0, 0]: a layer, one of its calls and one of that call's results.
struct Link {
  std::string layer;
  Index call;
  std::size_t result;
  std::string label;  // the key that it has in a dictionary, or else the layer's name
};

std::vector<Link> links_in(const json& value, const std::string& key = "") {
  std::vector<Link> links;
  if (value.is_array() && value.size() >= 3 && value[0].is_string() && value[1].is_number()) {
    links.push_back(
        {value[0], value[1], value[2], key.empty() ? value[0].get<std::string>() : key});
  }
  if (member(value, "training") == true) {
    fail(MLP_ERROR_FORMAT, "it is called with training=True, and so predicts as in training");
  }
  if (!value.is_structured()) return links;
  for (const auto& item : value.items()) {
    const std::vector<Link> inner = links_in(item.value(), value.is_object() ? item.key() : "");
    links.insert(links.end(), inner.begin(), inner.end());
  }
  return links;
}

struct Loss {
  std::string name;  // in lower case without underscores; empty unless all outputs have the same
  bool from_logits = false;
  double delta = 1;

  bool operator==(const Loss&) const = default;
};

Loss loss_of(const json& loss) {
  if (loss.is_structured() && !loss.contains("config") && !loss.empty()) {
    const Loss first = loss_of(loss.front());
    const bool same =
        std::ranges::all_of(loss, [&](auto& other) { return loss_of(other) == first; });
    return same ? first : Loss{};
  }
  const json& config = member(loss, "config");
  const json& name = loss.is_string()     ? loss
                     : config.is_string() ? config
                                          : member(loss, "class_name");
  if (!name.is_string()) return {};
  Loss result{snake_case(name), member(config, "from_logits") == true};
  std::erase(result.name, '_');
  if (member(config, "delta").is_number()) result.delta = config.at("delta");
  return result;
}

// Keras's loss says what the outputs mean, where the last activation leaves that open.
void apply_loss(const Loss& loss, Network& network) {
  static const std::map<std::string_view, std::string_view> kRegressionLosses{
      {"mse", "mse"},     {"meansquarederror", "mse"},
      {"mae", "mae"},     {"meanabsoluteerror", "mae"},
      {"huber", "huber"}, {"huberloss", "huber"},
      {"poisson", "mse"}};
  const std::string& last = network.nodes.back().activation.name;
  if (last.ends_with("softmax")) return;
  if (kRegressionLosses.contains(loss.name)) {
    network.task = "regression";
    network.loss =
        loss.name == "poisson" && last == "exp" ? "poisson" : kRegressionLosses.at(loss.name);
    // Keras's delta is in the targets' units, and libmlp's is one for all the scaled targets.
    double scale = 0;
    for (const double each : network.outputs.scale) scale += std::abs(each);
    if (network.outputs.has_transforms()) return;
    network.huber_delta = loss.delta * static_cast<double>(network.outputs.size()) / scale;
  } else if (loss.name.ends_with("crossentropy") && network.targets.empty() &&
             last == (loss.from_logits ? "identity" : "sigmoid")) {
    const bool per_output = loss.name.starts_with("binary") && network.outputs.size() > 1;
    network.task = per_output ? "multilabel" : "classification";
  }
}

class Reader {
 public:
  Reader(const KerasWeights& weights, const Loss& loss) : weights_(weights), loss_(loss) {}

  Network read(const json& model) && {
    Network network = std::move(tracer_).finish(run_model(model, {}, {}));
    apply_loss(loss_, network);
    return network;
  }

 private:
  // A layer within a model.
  struct Entry {
    const json* layer;
    LayerPlace place;
    // How the calls are numbered differs between versions of Keras, but their order does not.
    std::set<Index> call_numbers;
    std::vector<Refs> results;  // of its calls so far
  };

  // Makes the model's input, if there is none yet and `config` gives its shape.
  void ensure_input(const json& config, Refs& inputs) {
    for (const char* key : {"batch_shape", "batch_input_shape", "build_input_shape"}) {
      const json& extents = unwrapped(member(config, key));
      if (!inputs.empty() || !extents.is_array() || extents.empty()) continue;
      Shape shape;
      for (const json& extent : extents) {
        shape.push_back(extent.is_number_integer() && !shape.empty() ? extent.get<Index>()
                                                                     : Port::kFree);
      }
      if (shape.size() == 1) shape.push_back(1);
      inputs = {tracer_.input(config.value("name", "input"), shape)};
    }
  }

  // `inputs` is empty at the start of the outermost model.
  Named run_model(const json& model, const LayerPlace& place, Refs inputs) {
    const json& config = model.at("config");
    std::vector<Entry> entries;
    std::map<std::string, int> counts;
    for (const json& layer : config.is_array() ? config : config.at("layers")) {
      const std::string group = snake_case(layer.at("class_name"));
      const int count = counts[group]++;
      LayerPlace& inner = entries.emplace_back(Entry{&layer, place}).place;
      inner.names.push_back(layer.at("config").at("name"));
      inner.groups.push_back(count == 0 ? group : fmt::format("{}_{}", group, count));
    }
    if (config.contains("input_layers")) return run_graph(config, entries, inputs);
    ensure_input(config, inputs);
    for (const Entry& entry : entries) inputs = run(*entry.layer, entry.place, inputs);
    Named outputs;
    for (const Ref output : inputs)
      outputs.emplace_back(fmt::format("output{}", outputs.size() + 1), output);
    return outputs;
  }

  Named run_graph(const json& config, std::vector<Entry>& entries, const Refs& inputs) {
    if (entries.size() > MLP_MAX_NODES) {
      fail(MLP_ERROR_LIMIT, "the layers are past the limit of {}", Index{MLP_MAX_NODES});
    }
    std::map<std::string, Entry*> by_name;
    for (Entry& entry : entries) by_name[entry.place.names.back()] = &entry;
    const auto source = [&](const Link& link) -> Entry& {
      if (!by_name.contains(link.layer)) fail(MLP_ERROR_FORMAT, "it has no layer '{}'", link.layer);
      return *by_name.at(link.layer);
    };
    // Null for a tensor that has not been computed yet.
    const auto find = [&](const Link& link) -> Ref {
      const Entry& from = source(link);
      const Index call =
          std::distance(from.call_numbers.begin(), from.call_numbers.find(link.call));
      const bool known = call < std::ssize(from.results) && link.result < from.results[call].size();
      return known ? from.results[call][link.result] : nullptr;
    };
    const std::vector<Link> outputs = links_in(config.at("output_layers"));
    for (const Link& link : outputs) source(link).call_numbers.insert(link.call);
    for (const Entry& entry : entries) {
      for (const Link& link : in_context(describe(*entry.layer, entry.place), [&] {
             return links_in(member(*entry.layer, "inbound_nodes"));
           })) {
        source(link).call_numbers.insert(link.call);
      }
    }
    for (std::size_t index = 0; const Link& link : links_in(config.at("input_layers"))) {
      Entry& entry = source(link);
      const Refs given = index < inputs.size() ? Refs{inputs[index++]} : Refs{};
      entry.results = {run(*entry.layer, entry.place, given)};
    }
    // A shared layer's later calls take the results of layers that are listed after it.
    for (bool progress = true; std::exchange(progress, false);) {
      for (Entry& entry : entries) {
        const json& calls = member(*entry.layer, "inbound_nodes");
        if (entry.results.size() >= calls.size()) continue;
        const json& call = calls.at(entry.results.size());
        Refs operands;
        for (const Link& link : links_in(call)) operands.push_back(find(link));
        if (std::ranges::count(operands, nullptr) > 0) continue;
        entry.results.push_back(run(*entry.layer, entry.place, operands, call));
        progress = true;
      }
    }
    Named results;
    for (const Link& link : outputs) {
      if (find(link) == nullptr)
        fail(MLP_ERROR_FORMAT, "nothing leads to the output '{}'", link.label);
      results.emplace_back(link.label, find(link));
    }
    return results;
  }

  static std::string describe(const json& layer, const LayerPlace& place) {
    return fmt::format("the {} layer '{}'", class_of(layer), fmt::join(place.names, "/"));
  }

  Refs run(const json& entry, const LayerPlace& place, Refs inputs, const json& call = {}) {
    if (is_model(entry)) {
      Refs results;
      for (const auto& output : run_model(entry, place, inputs)) results.push_back(output.second);
      return results;
    }
    const json& config = entry.at("config");
    ensure_input(config, inputs);
    if (inputs.empty()) {
      fail(MLP_ERROR_FORMAT, "it does not state the shape of its input; build it before saving");
    }
    KerasLayer layer{class_of(entry), place, {.inputs = inputs}, loss_.name == "poisson"};
    if (layer.kind == "InputLayer") return inputs;
    for (const auto& item : config.items()) {
      Doubles numbers;
      collect_numbers(item.value(), numbers);
      if (item.value().is_string())
        layer.call.attributes[item.key()] = list(Texts{item.value().get<std::string>()});
      if (!numbers.empty()) layer.call.attributes[item.key()] = list(numbers);
    }
    // An activation is a name, a function or a layer of its own.
    const json& activation = member(config, "activation");
    const json& details = member(activation, "config");
    if (!activation.is_null() && !activation.is_string() && !details.is_object()) {
      const std::string name = details.is_string() ? details.get<std::string>() : "function";
      layer.call.attributes["activation"] =
          list(Texts{is_own(activation) ? "custom " + name : name});
    }
    const Ref result = tracer_.at(describe(entry, place), [&] {
      if (layer.kind == "GetItem") return get_item(inputs[0], call.at("args").at(1));
      add_constants(call, layer.call.inputs);
      return run_layer(layer, weights_, tracer_);
    });
    if (!details.is_object()) return {result};
    LayerPlace nowhere = place;  // the weights of the layer itself are not the activation's
    nowhere.groups.emplace_back("activation");
    nowhere.names.emplace_back("activation");
    return run(activation, nowhere, {result});
  }

  // A function of keras.ops may have numbers among its arguments, as in 30 * x.
  void add_constants(const json& call, Refs& operands) {
    json arguments = member(call, "args");
    for (const char* key : {"x1", "x2"}) arguments.push_back(member(member(call, "kwargs"), key));
    for (std::size_t position = 0; const json& argument : arguments) {
      Doubles numbers;
      collect_numbers(argument, numbers);
      if (!numbers.empty()) {
        const Ref constant = tracer_.constant(list(numbers));
        operands.insert(operands.begin() + std::min(position, operands.size()), constant);
      }
      position += !argument.is_null();
    }
  }

  // x[:, 1:3] and x[..., 0]
  Ref get_item(Ref x, const json& key) {
    const json items = unwrapped(key).is_array() ? unwrapped(key) : json::array({key});
    Index axis = 0;
    for (Index left = std::ssize(items); const json& item : items) {
      const json& kind = member(item, "class_name");
      --left;
      if (kind == "__ellipsis__") {
        axis = std::ssize(x->shape) - left;
      } else if (item.is_number_integer()) {
        x = tracer_.run(
            {"Gather", {x, tracer_.constant(integer(item))}, {{"axis", integer(axis)}}});
      } else {
        if (kind != "__slice__")
          fail(MLP_ERROR_FORMAT, "libmlp indexes with numbers and slices only");
        const auto part = [&](const char* name, Index otherwise) {
          const json& value = member(item.at("config"), name);
          return value.is_null() ? otherwise : value.get<Index>();
        };
        const Index step = part("step", 1);
        const Index far = step < 0 ? -MLP_MAX_ROWS : MLP_MAX_ROWS;
        x = tracer_.run({"Slice",
                         {x},
                         {{"starts", integer(part("start", -far))},
                          {"ends", integer(part("stop", far))},
                          {"axes", integer(axis++)},
                          {"steps", integer(step)}}});
      }
    }
    return x;
  }

  const KerasWeights& weights_;
  const Loss& loss_;
  Tracer tracer_{13};
};

// `training` is the separate JSON that an .h5 file has for the loss, or empty.
Network read_keras(std::string_view config, std::string_view training,
                   const KerasWeights& weights) try {
  const json model = parse_json(config);
  if (!is_model(model)) {
    fail(MLP_ERROR_FORMAT, "the model is of the class {}, whose code the file does not hold",
         model.at("class_name").get<std::string>());
  }
  const json compiled = training.empty() ? member(model, "compile_config") : parse_json(training);
  return Reader(weights, loss_of(member(compiled, "loss"))).read(model);
} catch (const json::exception& error) {
  fail(MLP_ERROR_FORMAT, "its configuration is damaged: {}", error.what());
}

}  // namespace

Network read_keras_h5(const std::filesystem::path& path) {
  const auto archive = make<client::Archive>(mlp_archive_open, path.c_str(), 0);
  const Texts config = read_texts(archive.get(), "/", "model_config");
  const Texts training = read_texts(archive.get(), "/", "training_config");
  if (config.empty()) {
    fail(MLP_ERROR_FORMAT,
         "this HDF5 file has no model_config; Keras writes one with save(), not save_weights()");
  }
  return read_keras(config.front(), training.empty() ? "" : training.front(),
                    KerasWeights(archive.get(), KerasWeights::Layout::by_name));
}

Network read_keras_zip(const std::filesystem::path& path) {
  constexpr std::uint64_t kMaxConfigBytes = std::uint64_t{16} << 20;
  constexpr std::uint64_t kMaxWeightBytes = std::uint64_t{8} << 30;
  const ZipReader zip(path);
  if (!zip.has("config.json")) {
    fail(MLP_ERROR_FORMAT,
         "this zip archive has no config.json, so it is no .keras file; a PyTorch checkpoint needs "
         "torch.onnx.export first");
  }
  const Bytes config = zip.read("config.json", kMaxConfigBytes);
  const Bytes bytes = zip.read("model.weights.h5", kMaxWeightBytes);
  const auto archive = make<client::Archive>(mlp_archive_open_memory, bytes.data(), bytes.size());
  return read_keras({config.data(), config.size()}, "",
                    KerasWeights(archive.get(), KerasWeights::Layout::by_class));
}

}  // namespace mlp::exchange
