// Targets in a file of their own.
#pragma once

#include "table/source.hpp"

namespace mlp::table {

// Has `data` keep what `read_labels` compares. Call it before `data` is read.
void prepare_for_labels(Source& data, const Request& request);

// Reads the targets in the request's file of labels: those that --target names, else those that
// have all of `names`, else every column but an id. They come in the order of the `rows` rows of
// `data`, by an id that both files have. Only a single target is read as Use::words.
Columns read_labels(const Request& request, const Source& data, const Names& names, Use::Kind kind,
                    Index rows);

}  // namespace mlp::table
