#include "exchange/import.hpp"

#include <fstream>
#include <span>

#include "exchange/keras/keras.hpp"
#include "exchange/onnx/onnx.hpp"

namespace mlp::exchange {
namespace {

mlp_file_kind identify(const std::string& path) {
  mlp_file_kind kind = MLP_KIND_OTHER;
  check(mlp_file_identify(path.c_str(), &kind));
  return kind;
}

Network read_network(const std::string& path, mlp_file_kind kind) try {
  if (kind == MLP_KIND_FOREIGN_HDF5) return read_keras_h5(path);
  if (kind != MLP_KIND_OTHER)
    fail(MLP_ERROR_FORMAT, "it is libmlp's own file, and needs no import");
  if (!std::filesystem::is_regular_file(path)) {
    fail(MLP_ERROR_FILE, "it is a folder or a pipe, not an .onnx, .keras or .h5 file");
  }
  std::string magic(4, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == "PK\3\4" ? read_keras_zip(path) : read_onnx(path);
} catch (const std::filesystem::filesystem_error& error) {
  fail(MLP_ERROR_FILE, "{}: {}", error.path1().string(), error.code().message());
}

bool scales(const Side& side) {
  return !all_equal(side.offset, 0) || !all_equal(side.scale, 1) || side.has_transforms();
}

const std::string& last_activation(const Network& network) {
  return network.nodes.back().activation.name;
}

// What the last activation alone suggests.
std::string likely_task(const Network& network) {
  if (last_activation(network).ends_with("softmax")) return "multiclass";
  if (last_activation(network) != "sigmoid" || scales(network.outputs)) return "regression";
  return network.outputs.size() == 1 ? "binary" : "multilabel";
}

// Makes the last node and the loss suit a classifier.
void settle_classifier(Network& network, bool probabilities) {
  if (Side& side = network.outputs; last_activation(network) == "identity") {
    std::vector<Affine> maps;
    for (Index unit = 0; unit < side.size(); ++unit) {
      maps.push_back({0, std::exchange(side.scale[unit], 1), std::exchange(side.offset[unit], 0)});
    }
    network.map(network.last(), maps, true);
  }
  if (scales(network.outputs)) {
    fail(MLP_ERROR_ARGUMENT, "it scales the result of its last activation, as no classifier does");
  }
  if (last_activation(network) == "log_softmax") {
    if (!probabilities) {
      fail(MLP_ERROR_ARGUMENT,
           "it ends in LogSoftmax, and libmlp cannot give log-probabilities; add --probabilities "
           "to have it give probabilities instead");
    }
    network.nodes.back().activation = {"softmax"};
  }
  if (probabilities && last_activation(network) == "identity") {
    network.activate(network.last(), {network.task == "multiclass" ? "softmax" : "sigmoid"}, true);
    network.loss.clear();
  }
  const std::string& last = last_activation(network);
  if (!network.loss.empty() || last == "identity" || last == "softmax") return;
  network.loss = last == "sigmoid" ? "binary_cross_entropy" : "mse";
}

// Returns whether the task is a guess.
bool settle_task(Network& network, const ImportRequest& request) {
  const std::string from_file = network.task;
  const bool file_classifies = !from_file.empty() && from_file != "regression";
  std::string wanted = request.task;
  if (wanted.empty() && (request.probabilities || !request.classes.empty()))
    wanted = "classification";
  if (!wanted.empty() && !(wanted == "classification" && file_classifies)) network.task = wanted;
  const bool ends_in_softmax = last_activation(network).ends_with("softmax");
  const bool guessed = network.task.empty() && !ends_in_softmax;
  if (network.task.empty()) network.task = likely_task(network);
  if (network.task == "classification")
    network.task = network.outputs.size() == 1 ? "binary" : "multiclass";
  if (network.task != from_file) network.loss.clear();

  if (network.task != "regression") {
    settle_classifier(network, request.probabilities);
  } else if (request.probabilities || ends_in_softmax) {
    fail(MLP_ERROR_ARGUMENT, "a regression cannot give probabilities");
  }
  if (network.task == "regression" || network.task == "multilabel") {
    network.classes.clear();
  } else if (network.targets.size() > 1) {
    network.targets.clear();
  }
  return guessed;
}

void apply_names(Network& network, const ImportRequest& request) {
  const auto rename = [](auto& names, const auto& given, Index count, const char* flag) {
    if (given.empty()) return;
    if (std::ssize(given) != count) {
      fail(MLP_ERROR_ARGUMENT, "{} gives {} names, but the model needs {}", flag, given.size(),
           count);
    }
    names = given;
  };
  const Index outputs = network.outputs.size();
  const Index classes = network.task == "binary" ? 2 : network.task == "multiclass" ? outputs : 0;
  rename(network.classes, request.classes, classes, "--classes");
  rename(network.targets, request.targets, classes > 0 ? 1 : outputs, "--target");
  if (request.features.empty()) return;
  if (network.columns.empty()) network.columns.resize(network.inputs.size());
  Texts names;
  rename(names, request.features, std::ssize(network.columns), "--features");
  for (std::size_t index = 0; index < names.size(); ++index)
    network.columns[index].name = names[index];
}

}  // namespace

Imported import_model(const std::string& path, const ImportRequest& request) {
  const mlp_file_kind kind = identify(path);
  return in_context(path, [&] {
    Network network = read_network(path, kind);
    for (const Node& node : std::span(network.nodes).first(network.last())) {
      if (node.activation.name.ends_with("softmax")) {
        fail(MLP_ERROR_FORMAT, "libmlp has no {} before the last layer", node.activation.name);
      }
    }
    const bool guessed = settle_task(network, request);
    apply_names(network, request);
    try {
      return Imported{to_model(network), guessed, network.data_files};
    } catch (const client::Error& error) {
      // The library's arguments came from the file, unless the user chose the task.
      if (error.status() != MLP_ERROR_ARGUMENT || !request.task.empty()) throw;
      fail(MLP_ERROR_FORMAT, "{}", error.what());
    }
  });
}

}  // namespace mlp::exchange
