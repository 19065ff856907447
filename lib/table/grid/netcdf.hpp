// NetCDF and HDF5 files as the NetCDF library sees them: variables on named dimensions.
#pragma once

#include <netcdf.h>
#include <netcdf_mem.h>

#include <memory>

#include "table/names.hpp"

namespace mlp::table {

// The library's functions. It is loaded at first use, because it and the forty libraries behind it
// would slow the start of every command.
class Netcdf {
  struct Symbol {
    void* address;
    template <class Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }
  };
  static Symbol find(const char* name);

 public:
  decltype(&nc_open) open = find("nc_open");
  decltype(&nc_close) close = find("nc_close");
  decltype(&nc_strerror) strerror = find("nc_strerror");
  decltype(&nc_inq_format) inq_format = find("nc_inq_format");
  decltype(&nc_inq_grps) inq_grps = find("nc_inq_grps");
  decltype(&nc_inq_grpname) inq_grpname = find("nc_inq_grpname");
  decltype(&nc_inq_varids) inq_varids = find("nc_inq_varids");
  decltype(&nc_inq_var) inq_var = find("nc_inq_var");
  decltype(&nc_inq_dimids) inq_dimids = find("nc_inq_dimids");
  decltype(&nc_inq_dim) inq_dim = find("nc_inq_dim");
  decltype(&nc_inq_unlimdims) inq_unlimdims = find("nc_inq_unlimdims");
  decltype(&nc_inq_type) inq_type = find("nc_inq_type");
  decltype(&nc_inq_enum) inq_enum = find("nc_inq_enum");
  decltype(&nc_inq_varnatts) inq_varnatts = find("nc_inq_varnatts");
  decltype(&nc_inq_attname) inq_attname = find("nc_inq_attname");
  decltype(&nc_inq_att) inq_att = find("nc_inq_att");
  decltype(&nc_get_att) get_att = find("nc_get_att");
  decltype(&nc_get_att_double) get_att_double = find("nc_get_att_double");
  decltype(&nc_inq_var_chunking) inq_var_chunking = find("nc_inq_var_chunking");
  decltype(&nc_set_var_chunk_cache) set_var_chunk_cache = find("nc_set_var_chunk_cache");
  decltype(&nc_get_vara) get_vara = find("nc_get_vara");
  decltype(&nc_free_string) free_string = find("nc_free_string");
  decltype(&nc_create_mem) create_mem = find("nc_create_mem");
  decltype(&nc_close_memio) close_memio = find("nc_close_memio");
  decltype(&nc_def_dim) def_dim = find("nc_def_dim");
  decltype(&nc_def_var) def_var = find("nc_def_var");
  decltype(&nc_copy_att) copy_att = find("nc_copy_att");
  decltype(&nc_put_att) put_att = find("nc_put_att");
  decltype(&nc_put_vara) put_vara = find("nc_put_vara");
};
const Netcdf& netcdf();

struct Dimension {
  std::string name;  // dim_0, dim_1, ... by its place in the variable, where the file gives none
  Index length = 0;
  bool is_named = true;
  bool is_unlimited = false;
};
using Dimensions = std::vector<Dimension>;

// The place of the dimension `name`, or -1.
Index axis_of(const Dimensions& dimensions, std::string_view name);
// Such as "(time 4, lat 90)".
std::string describe(const Dimensions& dimensions);

struct Variable {
  std::string name;  // after that of any group: "ocean/u"
  int group = 0;
  int id = 0;
  nc_type type = NC_NAT;  // of an enumeration, the integer type beneath it
  Index bytes = 0;        // of a value; for NC_CHAR, of a row of characters
  Dimensions dimensions;  // without the one along such a row

  [[nodiscard]] bool is_text() const { return type == NC_CHAR || type == NC_STRING; }
};

// A part of an array: where it starts along each dimension, and how far it reaches.
struct Slab {
  std::vector<std::size_t> start;
  std::vector<std::size_t> count;

  bool operator==(const Slab&) const = default;
  [[nodiscard]] Index size() const;
};
Slab whole(const Dimensions& dimensions);

// Whether the file is NetCDF in one of the formats from before HDF5.
bool is_classic_netcdf(std::string_view start);

class NetcdfFile {
 public:
  NetcdfFile(std::string path, bool allow_external);

  [[nodiscard]] const std::string& path() const { return path_; }
  // Those of numbers or text.
  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  // Throws if there is none.
  [[nodiscard]] const Variable& variable(const std::string& name) const;
  [[nodiscard]] const Variable* find(const std::string& name) const;
  // The variable that holds the values along a dimension, if there is one.
  [[nodiscard]] const Variable* coordinate(const Dimension& dimension) const;

  // A variable's attributes. One that is absent is empty, and of type NC_NAT.
  [[nodiscard]] Names attribute_names(int group, int id) const;
  [[nodiscard]] nc_type type_of(const Variable& variable, const char* attribute) const;
  [[nodiscard]] std::string text(const Variable& variable, const char* attribute) const;
  [[nodiscard]] std::vector<double> numbers(const Variable& variable, const char* attribute) const;

  // The values as they are stored. Strings are pointers, which the result owns.
  [[nodiscard]] std::shared_ptr<void> read(const Variable& variable, Slab slab) const;

  // Throws unless `status` is NC_NOERR.
  void check(int status, std::string_view what = "") const;

 private:
  void add_variables(int group, const std::string& prefix, std::vector<int> unlimited);
  void check_classic_size() const;

  std::string path_;
  Index size_ = 0;
  int id_ = -1;
  std::shared_ptr<void> closer_;
  std::vector<Variable> variables_;
};

}  // namespace mlp::table
