#include <filesystem>

#include "table/load.hpp"

namespace mlp::table {

std::string file_of(const std::string& data) {
  if (data == "-") return "/dev/stdin";
  std::error_code absent;
  if (std::filesystem::exists(data, absent)) return data;
  // Both the file's name and the array's may have colons of their own.
  for (auto colon = data.rfind(':'); colon != std::string::npos && colon > 0;
       colon = data.rfind(':', colon - 1)) {
    if (std::filesystem::exists(data.substr(0, colon), absent)) return data.substr(0, colon);
  }
  return data.substr(0, data.find(":/"));
}

}  // namespace mlp::table
