// Reading a trace in tests/fixtures.
#pragma once

#include "support/handles.hpp"
#include "support/reference.hpp"
#include "support/scratch.hpp"

namespace support {

class Trace {
 public:
  explicit Trace(const std::string& file)
      : archive_(
            make<Archive>(mlp_archive_open, source_path("tests/fixtures/" + file).c_str(), 0)) {}

  [[nodiscard]] Numbers operator[](const std::string& name) const {
    return numbers(make<Array>(mlp_archive_read, archive_.get(), name.c_str()));
  }
  [[nodiscard]] double attribute(const std::string& object, const char* name) const {
    return numbers(make<Array>(mlp_archive_read_attribute, archive_.get(), object.c_str(), name))
        .at(0);
  }
  [[nodiscard]] std::string text(const std::string& object, const char* name) const {
    return mlp_array_text(
        make<Array>(mlp_archive_read_attribute, archive_.get(), object.c_str(), name).get(), 0);
  }
  [[nodiscard]] std::vector<std::string> array_names() const {
    std::vector<std::string> names;
    for (std::int64_t i = 0; i < mlp_archive_arrays(archive_.get()); ++i)
      names.emplace_back(mlp_archive_array_name(archive_.get(), i));
    return names;
  }
  // The groups 0, 1, ... of `group`, in the order of mlp_model_get_parameters.
  [[nodiscard]] Numbers parameters(const std::string& group, int layers) const {
    Numbers all;
    for (int layer = 0; layer < layers; ++layer) {
      for (const char* part : {"/weight", "/bias"}) {
        const Numbers values = (*this)[group + "/" + std::to_string(layer) + part];
        all.insert(all.end(), values.begin(), values.end());
      }
    }
    return all;
  }

 private:
  using Archive = Owner<mlp_archive, mlp_archive_free>;
  using Array = Owner<mlp_array, mlp_array_free>;

  static Numbers numbers(const Array& array) {
    const auto widened = [&](const auto* values) {
      return Numbers(values, values + mlp_array_size(array.get()));
    };
    const void* const data = mlp_array_data(array.get());
    if (mlp_array_type(array.get()) == MLP_UINT8)
      return widened(static_cast<const std::uint8_t*>(data));
    if (mlp_array_type(array.get()) == MLP_FLOAT32) return widened(static_cast<const float*>(data));
    return widened(static_cast<const double*>(data));
  }

  Archive archive_;
};

}  // namespace support
