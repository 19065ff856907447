#include "table/source.hpp"

#include <charconv>
#include <filesystem>

#include "table/fail.hpp"
#include "table/load.hpp"

namespace mlp::table {
namespace {

// The positions that "3" or "2-5" stands for, or none.
std::vector<Index> parse_range(std::string_view text, Index width) {
  Index first = 0;
  const char* end = std::from_chars(text.begin(), text.end(), first).ptr;
  Index last = first;
  if (end != text.end() && *end == '-') {
    last = 0;
    end = std::from_chars(end + 1, text.end(), last).ptr;
  }
  std::vector<Index> positions;
  if (end != text.end() || first < 1 || last > width) return positions;
  for (Index number = first; number <= last; ++number) positions.push_back(number - 1);
  return positions;
}

}  // namespace

std::string position_list(const std::vector<Index>& positions) {
  std::string list;
  for (std::size_t first = 0, last = 0; first < positions.size(); first = ++last) {
    while (last + 1 < positions.size() && positions[last + 1] == positions[last] + 1) ++last;
    list += fmt::format("{}{}", list.empty() ? "" : ",", positions[first] + 1);
    if (last > first) list += fmt::format("-{}", positions[last] + 1);
  }
  return list;
}

std::vector<Index> parse_positions(const std::string& list, Index width) {
  std::vector<Index> positions;
  for (const std::string& item : list_items(list)) {
    for (const Index position : parse_range(item, width)) positions.push_back(position);
    if (std::ssize(positions) > width) return {};
  }
  return positions;
}

Column Source::column(Index position) const {
  Column column;
  column.position = position;
  if (!names.empty()) column.name = names[position];
  return column;
}

bool Source::is_named_like_id(Index position) const {
  return !names.empty() &&
         (is_unnamed(names[position]) || table::is_named_like_id(names[position]));
}

std::vector<Index> Source::select(const std::string& list, std::string_view flag) const {
  if (list.empty()) return {};
  // A name may have commas of its own.
  const Names items = match_names({list}, names)[0] >= 0 ? Names{list} : list_items(list);
  const std::vector<Index> named = match_names(items, names);
  if (items.empty()) fail(MLP_ERROR_ARGUMENT, "{} names no column", flag);
  std::vector<Index> positions;
  std::vector<bool> taken(width());
  for (std::size_t item = 0; item < items.size(); ++item) {
    const std::vector<Index> found =
        named[item] >= 0 ? std::vector{named[item]} : parse_range(items[item], width());
    if (found.empty()) {
      fail(MLP_ERROR_ARGUMENT, "{}: {} has no column {}; its {} {}", flag, path, shown(items[item]),
           counted(width(), "column"),
           names.empty() ? "have no names, and count from 1" : "are " + listed(names));
    }
    for (const Index position : found) {
      if (!taken[position]) positions.push_back(position);
      taken[position] = true;
    }
  }
  return positions;
}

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

std::unique_ptr<Source> open_source(const std::string& data, const SourceOptions& options) {
  const std::string file = file_of(data);
  const bool names_array = data != file && data != "-";
  mlp_file_kind kind = MLP_KIND_OTHER;
  client::check(mlp_file_identify(file.c_str(), &kind));
  if (names_array) return open_hdf5(file, data.substr(file.size() + 1), options);
  if (kind == MLP_KIND_MODEL) fail(MLP_ERROR_ARGUMENT, "{} is a model, not data", file);
  if (kind != MLP_KIND_OTHER) return open_hdf5(file, "", options);

  ByteStream bytes(file);
  const std::string_view start = bytes.peek(4);
  if (start == "\x89HDF") {
    fail(MLP_ERROR_FORMAT, "{} is HDF5, which cannot be read from a pipe or gzipped", file);
  }
  if (options.format.encoding.empty() && looks_like_idx(start))
    return open_idx(std::move(bytes), options);
  return open_text(std::move(bytes), options);
}

}  // namespace mlp::table
