// Other programs' formats. Some only declare their columns above a plain table. Each of the rest is
// refused by name, with a way to make it into one that is read.
#pragma once

#include <string>
#include <string_view>

#include "table/text/header.hpp"

namespace mlp::table {

// For a file that begins with `start`, unless that may be text in the format's encoding.
void refuse_unsupported_bytes(const std::string& path, std::string_view start,
                              const TextFormat& format);
// For a text that begins with `lines`, if those look like a table but are none.
void refuse_unsupported_text(const std::string& path, const Names& lines, const TextFormat& format);

// What the top `lines` of an ARFF, Tecplot, PLUMED or Grace file declare; nothing for any other.
std::optional<Header> declared_header(const Names& lines, Index first_line);

}  // namespace mlp::table
