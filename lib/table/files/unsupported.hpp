// Formats that are not read. Each is refused by name, with a way to make it into one that is.
#pragma once

#include <string>
#include <string_view>

#include "table/names.hpp"
#include "table/request.hpp"

namespace mlp::table {

// For a file that begins with `start`, unless that may be text in the format's encoding.
void refuse_unsupported_bytes(const std::string& path, std::string_view start,
                              const TextFormat& format);
// For a text that begins with `lines`, if those look like a table but are none.
void refuse_unsupported_text(const std::string& path, const Names& lines, const TextFormat& format);

}  // namespace mlp::table
