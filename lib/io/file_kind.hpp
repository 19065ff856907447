// How libmlp's files say what they are, and which files an output may replace.
#pragma once

#include <mlp/files.h>

#include "io/hdf5/reader.hpp"
#include "io/hdf5/writer.hpp"
#include "io/output.hpp"

namespace mlp::io {

// Throws for a missing file, and for HDF5 that is too damaged to tell.
mlp_file_kind identify(const std::string& path);

// Throws if `path` holds HDF5 of another kind, unless `flags` has MLP_FILE_FORCE.
void check_replaceable(const std::string& path, mlp_file_kind kind, int flags);
// Throws if writing a file of `kind` to `path` would be refused.
void check_output(const std::string& path, mlp_file_kind kind, int flags);

using Contents = std::function<void(const GroupWriter& root)>;
void write_file(WritableStorage& storage, mlp_file_kind kind, const Contents& contents);
void write_file(const std::string& path, mlp_file_kind kind, int flags, const Contents& contents);

// Calls `read` under an Hdf5Lock if the file is of `kind` and of a version known here. What the
// rest of libmlp refuses as a bad argument is then a fault of the file.
void read_file(std::shared_ptr<const Storage> storage, mlp_file_kind kind,
               const std::function<void(const Node& root)>& read);

}  // namespace mlp::io
