// Tells the kinds of file apart, by their contents.
#include <algorithm>
#include <filesystem>

#include "table/arrays/arrays.hpp"
#include "table/fail.hpp"
#include "table/files/foreign.hpp"
#include "table/grid/grid.hpp"
#include "table/load.hpp"
#include "table/text/layout.hpp"

namespace mlp::table {
namespace {

enum class Kind : char { stream, hdf5, classic_netcdf, zip, onnx };

// Reads nothing from a pipe.
Kind kind_of(const std::string& file) {
  mlp_file_kind kind = MLP_KIND_OTHER;
  client::check(mlp_file_identify(file.c_str(), &kind));
  if (kind != MLP_KIND_OTHER) return Kind::hdf5;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return Kind::stream;
  // This looks at the file as it is: a ByteStream would unpack it.
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  std::string start(4, '\0');
  if (!stream || std::fread(start.data(), 1, 4, stream.get()) < 4) return Kind::stream;
  if (is_classic_netcdf(start)) return Kind::classic_netcdf;
  if (start == "PK\x03\x04") return Kind::zip;
  // ONNX has no signature. Most writers begin with a small version number, and then field 2, 7
  // or 8.
  const bool has_version = start[0] == 8 && start[1] > 0 && start[1] < 32;
  const bool is_named_so = file.ends_with(".onnx");
  return is_named_so || (has_version && (start[2] == 0x12 || start[2] == 0x3A || start[2] == 0x42))
             ? Kind::onnx
             : Kind::stream;
}

Names npy_members(const std::string& file) {
  Names arrays;
  for (const std::string& member : zip_members(file)) {
    if (member.ends_with(".npy")) {
      arrays.push_back(member.substr(0, member.size() - 4));
    } else if (member == "[Content_Types].xml" || member == "content.xml") {
      fail(MLP_ERROR_FORMAT, "{} is a spreadsheet, which mlp does not read. Save the sheet as CSV",
           file);
    }
  }
  if (arrays.empty())
    fail(MLP_ERROR_FORMAT, "{} is a zip archive without NumPy arrays. Unpack it first", file);
  return arrays;
}

[[noreturn]] void ask_for_contents(const std::string& file, Kind kind, bool allow_external) {
  constexpr std::size_t kMostListed = 100;
  const std::vector<Names> contents = list_contents(file, allow_external).value();
  if (contents.empty()) fail(MLP_ERROR_DATA, "{} has no arrays", file);
  std::string list;
  for (const Names& entry : std::span(contents).first(std::min(contents.size(), kMostListed)))
    list += "\n  " + joined(entry, "  ");
  if (contents.size() > kMostListed) list += "\n  ... (mlp info lists them all)";
  fail(MLP_ERROR_ARGUMENT, "{}{}{} in {}:{}",
       kind == Kind::zip ? "" : "name variables with --features and --target",
       kind == Kind::hdf5 ? ", or " : "",
       kind == Kind::classic_netcdf ? "" : "name one of the arrays", file, list);
}

std::unique_ptr<Source> open_stream(const std::string& file, const SourceOptions& options) {
  ByteStream bytes(file);
  const std::string_view start = bytes.peek(256);
  if (start.starts_with("\x93NUMPY")) return open_npy(std::move(bytes), options);
  if (options.format.encoding.empty() && looks_like_idx(start))
    return open_idx(std::move(bytes), options);
  refuse_unsupported_bytes(file, start, options.format);
  return open_text(std::move(bytes), options);
}

}  // namespace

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

bool is_netcdf_or_hdf5(const std::string& file) {
  const Kind kind = kind_of(file);
  return kind == Kind::hdf5 || kind == Kind::classic_netcdf;
}

void refuse_foreign_model(const std::string& file) {
  const Kind kind = kind_of(file);
  bool is_keras = false;
  if (kind == Kind::zip) {
    const Names members = zip_members(file);
    is_keras = std::count(members.begin(), members.end(), "model.weights.h5") > 0;
  } else if (kind == Kind::hdf5) {
    const auto archive = client::make<client::Archive>(mlp_archive_open, file.c_str(), 0);
    is_keras = client::make<client::Array>(mlp_archive_read_attribute, archive.get(), "/",
                                           "model_config") != nullptr;
  }
  if (!is_keras && kind != Kind::onnx) return;
  fail(MLP_ERROR_FORMAT, "{0} is {1} network. Make a model of it first: mlp import {0} -o model.h5",
       file, is_keras ? "a Keras" : "an ONNX");
}

std::optional<std::vector<Names>> list_contents(const std::string& file, bool allow_external) {
  const Kind kind = kind_of(file);
  std::vector<Names> contents;
  if (kind == Kind::zip) {
    for (const std::string& name : npy_members(file)) contents.push_back({file + ":" + name});
  } else if (kind == Kind::classic_netcdf) {
    const NetcdfFile opened(file, false);
    for (const Variable& variable : opened.variables())
      contents.push_back({variable.name, describe(variable.dimensions)});
  } else if (kind == Kind::hdf5) {
    const auto archive = client::make<client::Archive>(
        mlp_archive_open, file.c_str(), allow_external ? MLP_FILE_ALLOW_EXTERNAL : 0);
    const Index count = mlp_archive_arrays(archive.get());
    if (count < 0) client::check(MLP_ERROR_FORMAT);
    std::optional<NetcdfFile> opened;
    try {
      opened.emplace(file, allow_external);
    } catch (const client::Error&) {  // its arrays can still be read one by one
    }
    for (Index at = 0; at < count; ++at) {
      const std::string name = mlp_archive_array_name(archive.get(), at);
      const Variable* const variable = opened ? opened->find(name.substr(1)) : nullptr;
      const bool has_names =
          variable != nullptr && !variable->dimensions.empty() && variable->dimensions[0].is_named;
      contents.push_back(
          {file + ":" + name, mlp_archive_array_summary(archive.get(), at) +
                                  (has_names ? " " + describe(variable->dimensions) : "")});
    }
  } else {
    return std::nullopt;
  }
  return contents;
}

std::unique_ptr<Source> open_source(const std::string& data, const SourceOptions& options) {
  const std::string file = file_of(data);
  const std::string name = data == file || data == "-" ? "" : data.substr(file.size() + 1);
  const Kind kind = kind_of(file);
  if (name.empty()) {
    mlp_file_kind own = MLP_KIND_OTHER;
    client::check(mlp_file_identify(file.c_str(), &own));
    if (own == MLP_KIND_MODEL) fail(MLP_ERROR_ARGUMENT, "{} is a model, not data", file);
    refuse_foreign_model(file);
    if (kind == Kind::hdf5 || kind == Kind::classic_netcdf) {
      if (!options.wants_variables) ask_for_contents(file, kind, options.allow_external);
      return open_grid(file, options);
    }
  }
  if (!options.more_files.empty())
    fail(MLP_ERROR_ARGUMENT,
         "only whole NetCDF and HDF5 files can be joined, and {} is none. Join tables with cat",
         data);
  if (kind == Kind::classic_netcdf) {
    fail(MLP_ERROR_ARGUMENT,
         "{} is classic NetCDF: give the file alone, and name its variables with --features and "
         "--target",
         file);
  }
  if (kind != Kind::zip)
    return name.empty() ? open_stream(file, options) : open_hdf5(file, name, options);
  const Names arrays = npy_members(file);
  const auto array =
      name.empty() && arrays.size() == 1
          ? arrays.begin()
          : std::find(arrays.begin(), arrays.end(), name.substr(name.starts_with('/') ? 1 : 0));
  if (array == arrays.end()) ask_for_contents(file, kind, false);
  return open_npy(open_zip_member(file, *array + ".npy"), options);
}

}  // namespace mlp::table
