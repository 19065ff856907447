// A Model as an HDF5 file; docs/formats.md has the layout.
#pragma once

#include "io/file_kind.hpp"
#include "model/model.hpp"

namespace mlp::io {

void save_model(const Model& model, const std::string& path, int flags);
void save_model(const Model& model, WritableStorage& storage);

Model load_model(const std::string& path);
Model load_model(std::shared_ptr<const Storage> storage);

// The panel that starts at `first_output`, as a layer of its own.
Layer panel_of(const Layer& layer, Index first_output);

}  // namespace mlp::io
