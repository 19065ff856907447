#include "exchange/onnx/external_data.hpp"

#include <algorithm>
#include <charconv>

namespace mlp::exchange {
namespace {

namespace fs = std::filesystem;

Index byte_count(const std::string& text, Index otherwise) {
  if (text.empty()) return otherwise;
  Index count = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count < 0) {
    fail(MLP_ERROR_FORMAT, "'{}' is no count of bytes", text);
  }
  return count;
}

}  // namespace

ExternalData::ExternalData(const fs::path& model)
    : folder_(fs::canonical(fs::absolute(model).parent_path())) {}

fs::path ExternalData::resolve(const std::string& location) const {
  // Resolving links first keeps one from leading outside.
  fs::path path = fs::weakly_canonical(folder_ / location);
  if (std::ranges::mismatch(folder_, path).in1 != folder_.end()) {
    fail(MLP_ERROR_FORMAT, "its data file '{}' lies outside the model's folder", location);
  }
  if (!fs::is_regular_file(path)) {
    fail(MLP_ERROR_FILE, "its data file '{}' is missing from the model's folder", location);
  }
  return path;
}

std::ifstream ExternalData::open(Entries entries, Index count, Index value_bytes) {
  const std::string& location = entries["location"];
  const fs::path path = resolve(location);
  if (count > values_left_) {
    fail(MLP_ERROR_LIMIT, "the weights are past the limit of {}", Index{MLP_MAX_PARAMETERS});
  }
  values_left_ -= count;
  const Index bytes = count * value_bytes;
  if (byte_count(entries["length"], bytes) != bytes) {
    fail(MLP_ERROR_FORMAT, "it needs {} bytes but declares {}", bytes, entries["length"]);
  }
  const Index offset = byte_count(entries["offset"], 0);
  if (offset > static_cast<Index>(fs::file_size(path)) - bytes) {
    fail(MLP_ERROR_FORMAT, "its data file '{}' is truncated", location);
  }
  files_.insert(path);
  std::ifstream file(path, std::ios::binary);
  file.seekg(offset);
  return file;
}

}  // namespace mlp::exchange
