#include <cmath>
#include <set>

#include "exchange/chain.hpp"
#include "exchange/formats.hpp"
#include "exchange/keras_config.hpp"
#include "exchange/zip_reader.hpp"

namespace mlp::exchange {
namespace {

class LayerReader {
 public:
  LayerReader(const KerasWeights& weights, const Shape& input)
      : weights_(weights), row_(input), chain_(size_of(input)) {}

  void add(const KerasLayer& layer) {
    static const std::set<std::string_view> kIdleInPrediction{
        "Dropout",  "AlphaDropout",           "GaussianDropout",  "GaussianNoise",
        "Identity", "ActivityRegularization", "SpatialDropout1D", "SpatialDropout2D"};
    const std::string& kind = layer.kind;
    if (kind == "Dense") return add_dense(layer);
    if (kind == "Activation") return add_activation(layer.text("activation"));
    if (kind == "ReLU") return add_relu(layer);
    if (kind == "LeakyReLU") {
      return chain_.activate("leaky_relu",
                             layer.number("negative_slope", layer.number("alpha", 0.3)));
    }
    if (kind == "ELU") return chain_.activate("elu", layer.number("alpha", 1));
    if (kind == "PReLU") return chain_.parametric_relu(weights_.of(layer.place, 1)[0].numbers());
    if (kind == "Softmax" && axes(layer) == std::set{row_.size() - 1}) {
      return add_activation("softmax");
    }
    if (kind == "BatchNormalization") return add_batch_normalisation(layer);
    if (kind == "Normalization") return add_normalisation(layer);
    if (kind == "Rescaling") return add_rescaling(layer);
    if (kind == "Flatten" || kind == "Reshape") return reshape(layer);
    if (kIdleInPrediction.contains(kind)) return;
    fail(MLP_ERROR_FORMAT, "libmlp imports plain dense networks, and has no {}",
         kind.find("Conv") != std::string::npos ? "convolution" : "such layer");
  }

  Network finish() && { return std::move(chain_).finish(); }

 private:
  void add_dense(const KerasLayer& layer) {
    require_flat(row_, chain_.width());
    const bool has_bias = layer.number("use_bias", 1) != 0;
    const std::vector<Weight> weights = weights_.of(layer.place, has_bias ? 2 : 1);
    const Shape& shape = weights[0].shape;
    if (shape.size() != 2 || shape[0] != chain_.width() ||
        static_cast<double>(shape[1]) != layer.number("units", 0) ||
        (has_bias && weights[1].shape != Shape{shape[1]})) {
      fail(MLP_ERROR_FORMAT, "its weights, of shape ({}), do not fit {} inputs and {} units",
           fmt::join(shape, ", "), chain_.width(), layer.number("units", 0));
    }
    chain_.dense(transposed(weights[0].as<Floats>(), shape[0], shape[1]), shape[1],
                 has_bias ? weights[1].as<Floats>() : Floats());
    row_.back() = shape[1];
    add_activation(layer.text("activation"));
  }

  void add_activation(const std::string& name) {
    static const std::set<std::string_view> kSameName{"relu",     "elu",     "selu",       "celu",
                                                      "sigmoid",  "tanh",    "gelu",       "silu",
                                                      "softplus", "softmax", "log_softmax"};
    if (name.empty() || name == "linear") return;
    if (name.ends_with("softmax_v2"))
      return add_activation(name.substr(0, name.size() - 3));  // tf.nn
    if (name.ends_with("softmax")) require_flat(row_, chain_.width());
    if (kSameName.contains(name)) return chain_.activate(name);
    if (name == "swish") return chain_.activate("silu");
    if (name == "exponential") return chain_.activate("exp");
    if (name == "leaky_relu") return chain_.activate(name, 0.2);
    fail(MLP_ERROR_FORMAT, "libmlp has no activation '{}'", name);
  }

  void add_relu(const KerasLayer& layer) {
    if (!layer.list("max_value").empty() || layer.number("threshold", 0) != 0) {
      fail(MLP_ERROR_FORMAT, "libmlp has no ReLU with a max_value or a threshold");
    }
    const double slope = layer.number("negative_slope", 0);
    slope == 0 ? chain_.activate("relu") : chain_.activate("leaky_relu", slope);
  }

  // The layer's axes, as those of a row.
  [[nodiscard]] std::set<std::size_t> axes(const KerasLayer& layer) const {
    std::set<std::size_t> result;
    for (const double axis : layer.list("axis")) {
      const Index index =
          axis_index(static_cast<Index>(std::clamp(axis, -99.0, 99.0)), std::ssize(row_) + 1);
      if (index == 0) fail(MLP_ERROR_FORMAT, "it mixes the rows of a batch");
      result.insert(index - 1);
    }
    return result;
  }

  // A value for each unit, from `values` that run along `along` or are just one.
  [[nodiscard]] std::vector<double> per_unit(const std::vector<double>& values,
                                             const std::set<std::size_t>& along) const {
    Shape shape(row_.size(), 1);
    for (const std::size_t axis : along) shape[axis] = values.size() == 1 ? 1 : row_[axis];
    return broadcast(values, shape, row_);
  }

  void add_batch_normalisation(const KerasLayer& layer) {
    const bool scales = layer.number("scale", 1) != 0;
    const bool centres = layer.number("center", 1) != 0;
    const std::vector<Weight> weights = weights_.of(layer.place, 2 + scales + centres);
    auto weight = weights.begin();
    const auto next = [&] { return per_unit((weight++)->numbers(), axes(layer)); };
    const std::vector<double> gamma = scales ? next() : std::vector(chain_.width(), 1.0);
    const std::vector<double> beta = centres ? next() : std::vector(chain_.width(), 0.0);
    const std::vector<double> mean = next();
    chain_.map(batch_normalisation(gamma, beta, mean, next(), layer.number("epsilon", 1e-3)));
  }

  void add_normalisation(const KerasLayer& layer) {
    std::vector<double> mean = layer.list("mean");
    std::vector<double> variance = layer.list("variance");
    if (mean.empty()) {
      const std::vector<Weight> weights = weights_.of(layer.place, 3);  // the third is a count
      mean = weights[0].numbers();
      variance = weights[1].numbers();
    }
    mean = per_unit(mean, axes(layer));
    variance = per_unit(variance, axes(layer));
    const bool inverts = layer.number("invert", 0) != 0;
    std::vector<UnitMap> maps;
    for (Index unit = 0; unit < chain_.width(); ++unit) {
      constexpr double kKerasEpsilon = 1e-7;
      const double spread = std::max(std::sqrt(variance[unit]), kKerasEpsilon);
      maps.push_back(inverts ? UnitMap{0, spread, mean[unit]} : UnitMap{mean[unit], 1 / spread});
    }
    chain_.map(maps);
  }

  void add_rescaling(const KerasLayer& layer) {
    const std::vector<double> scale = per_unit(layer.list("scale"), {row_.size() - 1});
    const std::vector<double> offset = per_unit(layer.list("offset"), {row_.size() - 1});
    std::vector<UnitMap> maps;
    for (Index unit = 0; unit < chain_.width(); ++unit)
      maps.push_back({0, scale[unit], offset[unit]});
    chain_.map(maps);
  }

  void reshape(const KerasLayer& layer) {
    if (layer.text("data_format") == "channels_first" && row_.size() > 1 && row_.front() > 1) {
      fail(MLP_ERROR_FORMAT, "libmlp cannot move the channels to the end");
    }
    Shape target;
    for (const double extent : layer.list("target_shape")) {
      target.push_back(static_cast<Index>(std::clamp<double>(extent, -2, MLP_MAX_WIDTH + 1)));
    }
    row_ = completed(target.empty() ? Shape{-1} : target, chain_.width());
  }

  const KerasWeights& weights_;
  Shape row_;
  Chain chain_;
};

// Keras's loss says what the outputs mean, where the last activation leaves that open.
void apply_loss(const KerasModel& model, Network& network) {
  static const std::map<std::string_view, std::string_view> kRegressionLosses{
      {"mse", "mse"},     {"meansquarederror", "mse"},
      {"mae", "mae"},     {"meanabsoluteerror", "mae"},
      {"huber", "huber"}, {"huberloss", "huber"},
      {"poisson", "mse"}};
  const DenseLayer& last = network.layers.back();
  if (last.activation.ends_with("softmax")) return;
  if (const auto loss = kRegressionLosses.find(model.loss); loss != kRegressionLosses.end()) {
    network.task = "regression";
    network.loss = model.loss == "poisson" && last.activation == "exp" ? "poisson" : loss->second;
  } else if (model.loss.ends_with("crossentropy") &&
             last.activation == (model.from_logits ? "identity" : "sigmoid")) {
    const bool per_output = model.loss.starts_with("binary") && last.outputs > 1;
    network.task = per_output ? "multilabel" : "classification";
  }
}

Network read_keras(const KerasModel& model, const KerasWeights& weights) {
  if (model.input.empty()) {
    fail(MLP_ERROR_FORMAT, "it does not state the shape of its input; build it before saving");
  }
  LayerReader reader(weights, model.input);
  for (const KerasLayer& layer : model.layers) {
    in_context(fmt::format("the {} layer '{}'", layer.kind, fmt::join(layer.place.names, "/")),
               [&] { reader.add(layer); });
  }
  Network network = std::move(reader).finish();
  apply_loss(model, network);
  return network;
}

}  // namespace

Network read_keras_h5(const std::filesystem::path& path) {
  const auto archive = make<client::Archive>(mlp_archive_open, path.c_str(), 0);
  const std::vector<std::string> config = read_texts(archive.get(), "/", "model_config");
  const std::vector<std::string> training = read_texts(archive.get(), "/", "training_config");
  if (config.empty()) {
    fail(MLP_ERROR_FORMAT,
         "this HDF5 file has no model_config; Keras writes one with save(), not save_weights()");
  }
  return read_keras(parse_keras(config.front(), training.empty() ? "" : training.front()),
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
  const KerasModel model = parse_keras({config.begin(), config.end()}, "");
  const Bytes bytes = zip.read("model.weights.h5", kMaxWeightBytes);
  const auto archive = make<client::Archive>(mlp_archive_open_memory, bytes.data(), bytes.size());
  return read_keras(model, KerasWeights(archive.get(), KerasWeights::Layout::by_class));
}

}  // namespace mlp::exchange
