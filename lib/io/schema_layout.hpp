// The names of columns, targets and classes, as checkpoints and datasets both store them.
#pragma once

#include "data/schema.hpp"
#include "io/hdf5/reader.hpp"
#include "io/hdf5/writer.hpp"

namespace mlp::io {

void write_schema(const GroupWriter& root, const Schema& schema);
// Only the target and class names.
void write_output_names(const GroupWriter& root, const Schema& schema);
// The caller checks that its counts fit.
Schema read_schema(const Node& root);

}  // namespace mlp::io
