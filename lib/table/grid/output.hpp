// Values for each row, written back on the grid that the rows came from.
#pragma once

#include <functional>
#include <string_view>

#include "table/names.hpp"

namespace mlp::table {

struct Grid;

// The global attribute "source" of such a file.
constexpr std::string_view kGridOutputSource = "libmlp predictions";

// Columns named like tau[level=200] and tau[level=500] become one variable with that dimension.
struct GridColumn {
  std::string name;
  const double* values = nullptr;  // NaN for none
  Index stride = 1;
  std::string units;
  Names meanings;  // of the values 0, 1, ..., if those stand for words
};

// Gives `write` the bytes of a NetCDF-4 file, with the coordinates of the input.
void write_on_grid(const Grid& grid, const std::vector<GridColumn>& columns,
                   const std::function<void(std::string_view)>& write);

}  // namespace mlp::table
