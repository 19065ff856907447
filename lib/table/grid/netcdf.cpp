#include "table/grid/netcdf.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <functional>

#include "table/cell.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

// For the functions that give a count, and then as many ids.
template <class Function>
std::vector<int> ids_from(const NetcdfFile& file, Function function) {
  int count = 0;
  file.check(function(&count, nullptr));
  std::vector<int> ids(count);
  file.check(function(&count, ids.data()));
  return ids;
}

// The NetCDF library would follow such references, so libmlp looks for them first.
void refuse_external_references(const std::string& path) {
  mlp_file_kind kind = MLP_KIND_OTHER;
  client::check(mlp_file_identify(path.c_str(), &kind));
  if (kind == MLP_KIND_OTHER) return;
  const auto archive = client::make<client::Archive>(mlp_archive_open, path.c_str(), 0);
  const Index count = mlp_archive_arrays(archive.get());
  if (count < 0) client::check(MLP_ERROR_FORMAT);
  for (Index at = 0; at < count; ++at) {
    if (std::string_view(mlp_archive_array_summary(archive.get(), at)) != "in another file")
      continue;
    fail(MLP_ERROR_FILE, "{}:{} is in another file; --allow-external reads that", path,
         mlp_archive_array_name(archive.get(), at));
  }
}

}  // namespace

Netcdf::Symbol Netcdf::find(const char* name) {
  static void* const library = dlopen(MLP_NETCDF_LIBRARY, RTLD_LAZY);
  void* const address = library == nullptr ? nullptr : dlsym(library, name);
  if (address == nullptr)
    fail(MLP_ERROR_FILE, "cannot load the NetCDF library {}", MLP_NETCDF_LIBRARY);
  return {address};
}

const Netcdf& netcdf() {
  static const Netcdf functions;
  return functions;
}

Index axis_of(const Dimensions& dimensions, std::string_view name) {
  const auto found =
      std::find_if(dimensions.begin(), dimensions.end(),
                   [&](const Dimension& dimension) { return dimension.name == name; });
  return found == dimensions.end() ? -1 : found - dimensions.begin();
}

std::string describe(const Dimensions& dimensions) {
  Names parts;
  for (const Dimension& dimension : dimensions)
    parts.push_back(fmt::format("{} {}", dimension.name, dimension.length));
  return "(" + joined(parts, ", ") + ")";
}

Index Slab::size() const {
  double size = 1;  // a file may declare more than any integer holds
  for (const std::size_t length : count)
    size = std::min(size * static_cast<double>(length), 0x1p52);
  return static_cast<Index>(size);
}

Slab whole(const Dimensions& dimensions) {
  Slab slab{std::vector<std::size_t>(dimensions.size()), {}};
  for (const Dimension& dimension : dimensions) slab.count.push_back(dimension.length);
  return slab;
}

bool is_classic_netcdf(std::string_view start) {
  return start.starts_with("CDF\x01") || start.starts_with("CDF\x02") ||
         start.starts_with("CDF\x05");
}

NetcdfFile::NetcdfFile(std::string path, bool allow_external) : path_(std::move(path)) {
  if (!allow_external) refuse_external_references(path_);
  // The library would take some other spellings of a path for a URL.
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path_, error);
  if (!error) size_ = static_cast<Index>(std::filesystem::file_size(real, error));
  if (error) fail(MLP_ERROR_FILE, "cannot open {}: {}", path_, error.message());
  check(netcdf().open(real.c_str(), NC_NOWRITE, &id_));
  closer_ = {nullptr, [id = id_](void* /*nothing*/) { netcdf().close(id); }};
  add_variables(id_, "", {});
  int format = 0;
  check(netcdf().inq_format(id_, &format));
  if (format != NC_FORMAT_NETCDF4 && format != NC_FORMAT_NETCDF4_CLASSIC) check_classic_size();
}

void NetcdfFile::check(int status, std::string_view what) const {
  if (status == NC_NOERR) return;
  fail(MLP_ERROR_FORMAT, "cannot read {}{}{}: {}", what, what.empty() ? "" : " in ", path_,
       netcdf().strerror(status));
}

void NetcdfFile::add_variables(int group, const std::string& prefix, std::vector<int> unlimited) {
  const Netcdf& nc = netcdf();
  for (const int id : ids_from(*this, std::bind_front(nc.inq_unlimdims, group)))
    unlimited.push_back(id);
  Name name{};
  for (const int id : ids_from(*this, std::bind_front(nc.inq_varids, group))) {
    Variable variable{"", group, id, NC_NAT, 0, {}};
    const std::vector<int> axes = ids_from(*this, [&](int* count, int* ids) {
      return nc.inq_var(group, id, name.data(), &variable.type, count, ids, nullptr);
    });
    variable.name = prefix + name.data();
    if (variable.type > NC_STRING &&
        nc.inq_enum(group, variable.type, nullptr, &variable.type, nullptr, nullptr) != NC_NOERR) {
      continue;
    }
    std::size_t size = 0;
    check(nc.inq_type(group, variable.type, nullptr, &size));
    variable.bytes = static_cast<Index>(size);
    for (const int axis : axes) {
      check(nc.inq_dim(group, axis, name.data(), &size));
      // The library names the dimensions of plain HDF5 by their lengths, which proves nothing.
      const bool is_named = !std::string_view(name.data()).starts_with("phony_dim_");
      variable.dimensions.push_back(
          {is_named ? name.data() : fmt::format("dim_{}", variable.dimensions.size()),
           static_cast<Index>(size), is_named,
           std::count(unlimited.begin(), unlimited.end(), axis) > 0});
    }
    if (variable.type == NC_CHAR && !axes.empty() && variable.dimensions.back().is_named) {
      variable.bytes = variable.dimensions.back().length;
      variable.dimensions.pop_back();
    }
    variables_.push_back(std::move(variable));
  }
  for (const int inner : ids_from(*this, std::bind_front(nc.inq_grps, group))) {
    check(nc.inq_grpname(inner, name.data()));
    add_variables(inner, prefix + name.data() + "/", unlimited);
  }
}

// The library reads what is missing from a classic file as zeros. So this adds up the header, as
// the format's specification lays it out, and the values.
void NetcdfFile::check_classic_size() const {
  const Netcdf& nc = netcdf();
  int format = 0;
  check(nc.inq_format(id_, &format));
  const double count = format == NC_FORMAT_CDF5 ? 8 : 4;
  const auto padded = [](std::size_t bytes) {
    return 4 * std::ceil(static_cast<double>(bytes) / 4);
  };
  const auto attributes = [&](int id) {
    double bytes = 4 + count;
    for (const std::string& name : attribute_names(id_, id)) {
      nc_type type = NC_NAT;
      std::size_t length = 0;
      std::size_t size = 0;
      check(nc.inq_att(id_, id, name.c_str(), &type, &length));
      check(nc.inq_type(id_, type, nullptr, &size));
      bytes += 4 + 2 * count + padded(name.size()) + padded(length * size);
    }
    return bytes;
  };
  double least = 12 + 3 * count + attributes(NC_GLOBAL);
  for (const int axis :
       ids_from(*this, [&](int*n, int*ids) { return nc.inq_dimids(id_, n, ids, 0); })) {
    Name name{};
    check(nc.inq_dim(id_, axis, name.data(), nullptr));
    least += 2 * count + padded(std::string_view(name.data()).size());
  }
  for (const Variable& variable : variables_) {
    least += 4 + (format == NC_FORMAT_CLASSIC ? 4 : 8) + padded(variable.name.size()) +
             attributes(variable.id) + count * static_cast<double>(3 + variable.dimensions.size()) +
             static_cast<double>(whole(variable.dimensions).size()) *
                 static_cast<double>(variable.bytes);
  }
  if (static_cast<double>(size_) < least)
    fail(MLP_ERROR_FORMAT, "{} is truncated: it has {} bytes of at least {:.0f}", path_, size_,
         least);
}

const Variable* NetcdfFile::find(const std::string& name) const {
  const auto found = std::find_if(variables_.begin(), variables_.end(),
                                  [&](const Variable& variable) { return variable.name == name; });
  return found == variables_.end() ? nullptr : &*found;
}

const Variable& NetcdfFile::variable(const std::string& name) const {
  if (const Variable* const found = find(name)) return *found;
  Names names;
  for (const Variable& other : variables_) names.push_back(other.name);
  fail(MLP_ERROR_DATA, "{} lacks the variable {}; it has {}", path_, shown(name), listed(names));
}

const Variable* NetcdfFile::coordinate(const Dimension& dimension) const {
  const Variable* const found = find(dimension.name);
  const bool fits = found != nullptr && found->dimensions.size() == 1 &&
                    found->dimensions[0].name == dimension.name &&
                    found->dimensions[0].length == dimension.length;
  return fits ? found : nullptr;
}

Names NetcdfFile::attribute_names(int group, int id) const {
  int count = 0;
  check(netcdf().inq_varnatts(group, id, &count));
  Names names;
  for (Name name{}; std::ssize(names) < count; names.emplace_back(name.data()))
    check(netcdf().inq_attname(group, id, static_cast<int>(names.size()), name.data()));
  return names;
}

nc_type NetcdfFile::type_of(const Variable& variable, const char* attribute) const {
  nc_type type = NC_NAT;
  return netcdf().inq_att(variable.group, variable.id, attribute, &type, nullptr) == NC_NOERR
             ? type
             : NC_NAT;
}

std::string NetcdfFile::text(const Variable& variable, const char* attribute) const {
  const nc_type type = type_of(variable, attribute);
  if (type != NC_CHAR && type != NC_STRING) return "";
  std::size_t length = 0;
  check(netcdf().inq_att(variable.group, variable.id, attribute, nullptr, &length));
  std::string text(type == NC_CHAR ? length : 0, '\0');
  std::vector<char*> strings(type == NC_CHAR ? 0 : length);
  check(netcdf().get_att(variable.group, variable.id, attribute,
                         type == NC_CHAR ? static_cast<void*>(text.data()) : strings.data()));
  if (!strings.empty() && strings[0] != nullptr) text = strings[0];
  netcdf().free_string(strings.size(), strings.data());
  return std::string(trimmed(text));
}

std::vector<double> NetcdfFile::numbers(const Variable& variable, const char* attribute) const {
  const nc_type type = type_of(variable, attribute);
  if (type == NC_NAT) return {};
  const std::string place = fmt::format("attribute {} of {}", attribute, variable.name);
  if (type == NC_CHAR || type == NC_STRING) {
    // Some writers give numbers as text: "-999, -888" or "1.e20f". "N/A" matches no number.
    std::vector<double> values;
    for (std::string& word : list_items(lowered(text(variable, attribute)), ", ")) {
      if (word.ends_with('f')) word.pop_back();
      if (const std::optional<double> number = parse_number(word, '.')) values.push_back(*number);
    }
    return values;
  }
  std::size_t length = 0;
  check(netcdf().inq_att(variable.group, variable.id, attribute, nullptr, &length));
  std::vector<double> values(length);
  check(netcdf().get_att_double(variable.group, variable.id, attribute, values.data()), place);
  return values;
}

std::shared_ptr<void> NetcdfFile::read(const Variable& variable, Slab slab) const {
  const Index declared = whole(variable.dimensions).size();
  if (declared > std::max(Index{256} << 20U, 2048 * size_) / std::max<Index>(variable.bytes, 1)) {
    fail(MLP_ERROR_LIMIT, "{} declares {} {}, past the limit of 2,048 times the file's size", path_,
         variable.name, describe(variable.dimensions));
  }
  const Index count = slab.size();
  const Index strings = variable.type == NC_STRING ? count : 0;
  std::shared_ptr<void> bytes(::operator new(count* variable.bytes), [strings](void* values) {
    netcdf().free_string(strings, static_cast<char**>(values));
    ::operator delete(values);
  });
  std::fill_n(static_cast<char**>(bytes.get()), strings, nullptr);
  // The library ignores this entry unless the variable has rows of characters.
  slab.start.push_back(0);
  slab.count.push_back(variable.bytes);
  check(netcdf().get_vara(variable.group, variable.id, slab.start.data(), slab.count.data(),
                          bytes.get()),
        variable.name);
  return bytes;
}

}  // namespace mlp::table
