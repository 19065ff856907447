// A Model as an HDF5 file; docs/formats.md has the layout.
#pragma once

#include "io/file_kind.hpp"
#include "model/model.hpp"

namespace mlp::io {

void save_model(const Model& model, const std::string& path, int flags);
void save_model(const Model& model, WritableStorage& storage);

Model load_model(const std::string& path);
Model load_model(std::shared_ptr<const Storage> storage);

// The name of a node's group among the layers: a dense node's number there, or "norm_" and the
// node's.
std::string group_name(const Graph& graph, Index node);

// What comes before "_offset" and "_scale". A side with transforms has other names than one
// without, so that a reader which does not know of them fails.
inline std::string scaling_name(mlp_side side, bool has_transforms) {
  return concat(has_transforms ? "transformed_" : "", side == MLP_INPUTS ? "input" : "output");
}

}  // namespace mlp::io
