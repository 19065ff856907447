#include "exchange/keras/weights.hpp"

#include <filesystem>

namespace mlp::exchange {
namespace {

// Keras 2.12 and 2.13 have another name for "layers", and Keras 2 on Windows joins with
// backslashes.
std::string usual_path(std::string path) {
  constexpr std::string_view kOldName = "_layer_checkpoint_dependencies";
  for (std::size_t at = 0; (at = path.find(kOldName, at)) != std::string::npos;) {
    path.replace(at, kOldName.size(), "layers");
  }
  std::ranges::replace(path, '\\', '/');
  return path;
}

}  // namespace

Texts read_texts(const mlp_archive* archive, const std::string& object, const char* attribute) {
  const auto array =
      make<client::Array>(mlp_archive_read_attribute, archive, object.c_str(), attribute);
  Texts texts;
  if (!array || mlp_array_type(array.get()) != 0) return texts;
  for (Index index = 0; index < mlp_array_size(array.get()); ++index) {
    texts.emplace_back(mlp_array_text(array.get(), index));
  }
  return texts;
}

KerasWeights::KerasWeights(const mlp_archive* archive, Layout layout)
    : archive_(archive), layout_(layout) {
  const Index arrays = mlp_archive_arrays(archive);
  if (arrays < 0) fail(MLP_ERROR_FORMAT, "{}", mlp_last_error());
  for (Index index = 0; index < arrays; ++index) {
    const std::string path = mlp_archive_array_name(archive, index);
    paths_[usual_path(path)] = path;
  }
}

Texts KerasWeights::paths_by_name(const LayerPlace& layer) const {
  const std::string group = "/model_weights/" + layer.names.front();
  Texts paths;
  for (const std::string& name : read_texts(archive_, group, "weight_names")) {
    // A nested model lists the weights of all its layers together, as "dense_1/kernel".
    if (layer.names.size() == 1 ||
        std::filesystem::path(name).parent_path().filename() == layer.names.back()) {
      paths.push_back(fmt::format("{}/{}", group, name));
    }
  }
  return paths;
}

Texts KerasWeights::paths_by_class(const LayerPlace& layer) const {
  Texts paths;
  while (true) {
    const auto found = paths_.find(
        fmt::format("/layers/{}/vars/{}", fmt::join(layer.groups, "/layers/"), paths.size()));
    if (found == paths_.end()) return paths;
    paths.push_back(found->second);
  }
}

std::vector<Tensor> KerasWeights::of(const LayerPlace& layer, std::size_t count) const {
  const auto paths = layout_ == Layout::by_name ? paths_by_name(layer) : paths_by_class(layer);
  if (paths.size() != count) {
    fail(MLP_ERROR_FORMAT, "it should have {} arrays of weights, but the file holds {}", count,
         paths.size());
  }
  std::vector<Tensor> weights;
  for (const std::string& path : paths) {
    const auto array = make<client::Array>(mlp_archive_read, archive_, path.c_str());
    const int type = mlp_array_type(array.get());
    if (type != MLP_FLOAT32 && type != MLP_FLOAT64) {
      fail(MLP_ERROR_FORMAT, "{} does not hold real numbers", path);
    }
    Tensor& weight = weights.emplace_back();
    for (int axis = 0; axis < mlp_array_rank(array.get()); ++axis) {
      weight.shape.push_back(mlp_array_extent(array.get(), axis));
    }
    const auto copy = [&]<class List>(List values) {
      const auto* first =
          static_cast<const typename List::value_type*>(mlp_array_data(array.get()));
      values.assign(first, first + mlp_array_size(array.get()));
      weight.elements = std::move(values);
    };
    type == MLP_FLOAT32 ? copy(Floats()) : copy(Doubles());
  }
  return weights;
}

}  // namespace mlp::exchange
