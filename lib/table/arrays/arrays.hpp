// IDX files, NumPy's files and HDF5 arrays as sources. The first dimension counts the rows.
#pragma once

#include "table/files/bytes.hpp"
#include "table/source.hpp"

namespace mlp::table {

bool looks_like_idx(std::string_view start);
std::unique_ptr<Source> open_idx(ByteStream bytes, const SourceOptions& options);
std::unique_ptr<Source> open_npy(ByteStream bytes, const SourceOptions& options);
std::unique_ptr<Source> open_hdf5(const std::string& file, const std::string& name,
                                  const SourceOptions& options);

// The names of the members of a zip archive.
Names zip_members(const std::string& file);
ByteStream open_zip_member(const std::string& file, const std::string& member);

}  // namespace mlp::table
