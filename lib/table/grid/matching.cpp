#include "table/grid/matching.hpp"

#include <algorithm>

#include "table/fail.hpp"
#include "table/grid/variable_reader.hpp"

namespace mlp::table {
namespace {

bool has(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string describe(const Variable& variable) {
  return variable.name + " " + table::describe(variable.dimensions);
}

bool is_time(const NetcdfFile& file, const Dimension& dimension) {
  const Variable* const coordinate = file.coordinate(dimension);
  return dimension.is_unlimited || lowered(dimension.name) == "time" ||
         (coordinate != nullptr &&
          file.text(*coordinate, "units").find(" since ") != std::string::npos);
}

void find_coordinates(const NetcdfFile& file, const std::vector<const Variable*>& variables,
                      Grid& grid) {
  Names names;
  for (const Dimension& dimension : grid.dimensions) {
    if (file.coordinate(dimension) != nullptr) names.push_back(dimension.name);
  }
  for (const Variable* variable : variables) {
    for (const std::string& name : list_items(file.text(*variable, "coordinates"), " "))
      names.push_back(name);
  }
  const auto is_on_grid = [&](const Dimension& dimension) {
    return axis_of(grid.dimensions, dimension.name) >= 0;
  };
  for (const std::string& name : names) {
    const Variable* const found = file.find(name);
    if (found != nullptr && !found->dimensions.empty() && !has(grid.coordinates, name) &&
        std::all_of(found->dimensions.begin(), found->dimensions.end(), is_on_grid)) {
      grid.coordinates.push_back(name);
    }
  }
}

}  // namespace

void find_grid(const NetcdfFile& file, const std::vector<const Variable*>& variables,
               const SourceOptions& options, Grid& grid) {
  const auto of_rows = [&](const Variable* variable) {
    Dimensions dimensions = variable->dimensions;
    std::erase_if(dimensions,
                  [&](const Dimension& it) { return has(options.kept_dimensions, it.name); });
    return dimensions;
  };
  const Variable* const widest = *std::max_element(
      variables.begin(), variables.end(),
      [&](auto* one, auto* other) { return of_rows(one).size() < of_rows(other).size(); });
  const Names& usual = options.usual_dimensions;
  Dimensions& dimensions = grid.dimensions = of_rows(widest);
  for (const Variable* variable : variables) {
    const auto refuse = [&](const std::string& advice) {
      fail(MLP_ERROR_DATA, "in {}, the dimensions of {} and {} cannot be matched{}", file.path(),
           describe(*variable), describe(*widest), advice);
    };
    for (const Dimension& dimension : variable->dimensions) {
      if (&dimension - variable->dimensions.data() != axis_of(variable->dimensions, dimension.name))
        fail(MLP_ERROR_DATA, "in {}, {} has the dimension {} twice", file.path(),
             describe(*variable), dimension.name);
    }
    const Dimensions own = of_rows(variable);
    for (const Dimension& dimension : own) {
      const Index axis = axis_of(dimensions, dimension.name);
      if (axis < 0 && has(usual, dimension.name)) {
        dimensions.push_back(dimension);  // in training it was the target that had them all
      } else if (axis < 0 || dimensions[axis].length != dimension.length) {
        refuse(axis < 0 ? ": one variable must have them all. Bring them onto one grid, or make "
                          "columns with --keep-dims " +
                              dimension.name
                        : "");
      } else if (!dimension.is_named && own.size() < dimensions.size()) {
        refuse(", since they have no names. To make columns of the last, add --keep-dims " +
               dimensions.back().name);
      }
    }
  }
  const auto place = [&](const Dimension& it) {
    return std::find(usual.begin(), usual.end(), it.name);
  };
  std::stable_sort(dimensions.begin(), dimensions.end(),
                   [&](auto& one, auto& other) { return place(one) < place(other); });
  if (whole(dimensions).size() > MLP_MAX_ROWS) {
    fail(MLP_ERROR_LIMIT, "{} has the points {}, past the limit of {} rows", file.path(),
         table::describe(dimensions), Index{MLP_MAX_ROWS});
  }

  grid.order = usual;
  for (const Variable* variable :
       {of_rows(variables[0]).size() == dimensions.size() ? variables[0] : widest, widest}) {
    for (const Dimension& dimension : variable->dimensions) {
      if (!has(grid.order, dimension.name)) grid.order.push_back(dimension.name);
    }
  }
  for (Index axis = std::ssize(dimensions) - 1; axis >= 0; --axis) {
    if (dimensions.size() == 1 || is_time(file, dimensions[axis])) grid.joined_axis = axis;
  }
  find_coordinates(file, variables, grid);
}

Index check_alike(const NetcdfFile& first, const NetcdfFile& other, const Variable& variable,
                  const Grid& grid) {
  const Variable& namesake = other.variable(variable.name);
  const auto refuse = [&](const std::string& in_first, const std::string& in_other) {
    fail(MLP_ERROR_DATA, "the files disagree: {} has {}, but {} has {}", first.path(), in_first,
         other.path(), in_other);
  };
  const auto with_units = [](const NetcdfFile& file, const Variable& it) {
    return it.name + (it.is_text() ? " as text" : " in the units " + shown(file.text(it, "units")));
  };
  if (with_units(first, variable) != with_units(other, namesake))
    refuse(with_units(first, variable), with_units(other, namesake));
  bool alike = namesake.dimensions.size() == variable.dimensions.size();
  Index joined_length = -1;
  for (const Dimension& dimension : variable.dimensions) {
    const Index axis = axis_of(namesake.dimensions, dimension.name);
    const Index in_grid = axis_of(grid.dimensions, dimension.name);
    const bool is_joined = in_grid >= 0 && in_grid == grid.joined_axis;
    alike =
        alike && axis >= 0 && (is_joined || namesake.dimensions[axis].length == dimension.length);
    if (!alike) break;
    if (is_joined) joined_length = namesake.dimensions[axis].length;
    if (in_grid >= 0) continue;
    const Names labels = labels_along(first, dimension);
    if (const Names found = labels_along(other, namesake.dimensions[axis]); found != labels)
      refuse(dimension.name + " " + listed(labels), listed(found));
  }
  if (!alike) refuse(describe(variable), describe(namesake));
  return joined_length;
}

}  // namespace mlp::table
