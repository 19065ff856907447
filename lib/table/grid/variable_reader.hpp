#pragma once

#include <limits>
#include <span>

#include "table/cell.hpp"
#include "table/columns/column.hpp"
#include "table/grid/netcdf.hpp"

namespace mlp::table {

// Reads a variable as the CF conventions mean it: unpacked, and with NaN where a value is missing.
class VariableReader {
 public:
  // With `words`, which text needs, each value is given as the index of its spelling there.
  VariableReader(const NetcdfFile& file, const Variable& variable, Gaps gaps, Dictionary* words);

  // The values of `slab`, row-major. They last until the next call.
  std::span<const double> read(const Slab& slab);

 private:
  void read_conventions();
  void make_room_for_chunks() const;
  void unpack();
  double index_of(std::string_view word);

  const NetcdfFile& file_;
  const Variable& variable_;
  Gaps gaps_;
  Dictionary* words_;

  nc_type type_;                 // unsigned where the attributes say so
  std::vector<double> missing_;  // as stored
  double lowest_ = -std::numeric_limits<double>::infinity();
  double highest_ = -lowest_;
  bool range_is_unpacked_ = false;
  double scale_ = 1;
  double offset_ = 0;
  bool unpacks_to_float_ = false;

  std::optional<Slab> slab_;
  std::vector<double> values_;
};

// For each point of an array of `counts`, in row-major order: the sum of its indices times
// `strides`.
std::vector<Index> offsets_of(const std::vector<std::size_t>& counts,
                              const std::vector<Index>& strides);
// How far apart the points along each of `along` are in a row-major array on `dimensions` with
// `counts`; 0 for one that it lacks.
std::vector<Index> strides_of(const Dimensions& along, const Dimensions& dimensions,
                              const std::vector<std::size_t>& counts);

// The values of a dimension's coordinate as text. Without distinct ones, 0, 1, 2, ...
Names labels_along(const NetcdfFile& file, const Dimension& dimension);

}  // namespace mlp::table
