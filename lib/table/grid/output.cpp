#include "table/grid/output.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "table/fail.hpp"
#include "table/grid/matching.hpp"
#include "table/grid/variable_reader.hpp"

namespace mlp::table {
namespace {

// The dimension that counts the files where they have no time to be joined along.
constexpr const char* kFileDimension = "file";

// The name of a column, taken apart.
struct Placed {
  const GridColumn* column;
  std::string variable;
  std::map<std::string, Index> indices;  // along the kept dimensions
};

class GridWriter {
 public:
  explicit GridWriter(const Grid& grid) : grid_(grid), first_(grid.files[0], grid.allow_external) {
    check(nc_.create_mem("predictions.nc", NC_NETCDF4, 0, &id_), "a file");
    set_text(NC_GLOBAL, "source", kGridOutputSource);
    Dimensions all = grid.dimensions;
    if (grid.joined_axis >= 0) {
      all[grid.joined_axis].length =
          std::reduce(grid.joined_lengths.begin(), grid.joined_lengths.end());
      joined_ = all[grid.joined_axis].name;
    } else if (grid.files.size() > 1) {
      joined_ = kFileDimension;
      all.push_back({joined_, std::ssize(grid.files)});
    }
    for (const Dimension& dimension : all) define(dimension);
  }
  GridWriter(const GridWriter&) = delete;
  GridWriter& operator=(const GridWriter&) = delete;
  ~GridWriter() {
    if (id_ >= 0) nc_.close(id_);
  }

  void add(const std::vector<GridColumn>& columns) {
    std::map<std::string, std::vector<Placed>> variables;
    for (const GridColumn& column : columns) {
      const Placed placed = place(column);
      variables[placed.variable].push_back(placed);
    }
    for (const auto& [name, labels] : labels_) add_kept_dimension(name, labels);
    for (const std::string& name : grid_.coordinates) {
      if (!variables.contains(name)) copy_coordinate(first_.variable(name));
    }
    for (const auto& [name, parts] : variables) add_variable(name, parts);
  }

  void finish(const std::function<void(std::string_view)>& write) {
    NC_memio image{};
    check(nc_.close_memio(std::exchange(id_, -1), &image), "the file");
    const std::unique_ptr<void, void (*)(void*)> release(image.memory, std::free);
    write({static_cast<const char*>(image.memory), image.size});
  }

 private:
  void check(int status, std::string_view what) const {
    if (status != NC_NOERR)
      fail(MLP_ERROR_FILE, "cannot write {} as NetCDF: {}", what, nc_.strerror(status));
  }

  void set_text(int id, const char* name, std::string_view text) {
    if (!text.empty()) check(nc_.put_att(id_, id, name, NC_CHAR, text.size(), text.data()), name);
  }

  void define(const Dimension& dimension) {
    check(nc_.def_dim(id_, dimension.name.c_str(), dimension.length, &axes_[dimension.name]),
          dimension.name);
  }

  int define(const std::string& name, nc_type type, const Dimensions& dimensions) {
    std::vector<int> axes;
    for (const Dimension& dimension : dimensions) axes.push_back(axes_.at(dimension.name));
    int id = 0;
    check(nc_.def_var(id_, name.c_str(), type, static_cast<int>(axes.size()), axes.data(), &id),
          shown(name));
    return id;
  }

  void put(int id, const Slab& slab, const void* values) {
    if (slab.size() > 0)
      check(nc_.put_vara(id_, id, slab.start.data(), slab.count.data(), values), "the values");
  }

  // The part of a variable on `dimensions` that one file fills.
  [[nodiscard]] Slab part_of(const Dimensions& dimensions, Index file) const {
    Slab slab = whole(dimensions);
    if (const Index axis = axis_of(dimensions, joined_); axis >= 0) {
      const auto lengths = grid_.joined_lengths.begin();
      slab.start[axis] = grid_.joined_axis < 0 ? file : std::reduce(lengths, lengths + file);
      slab.count[axis] = grid_.joined_axis < 0 ? 1 : lengths[file];
    }
    return slab;
  }

  Placed place(const GridColumn& column) {
    Placed placed{&column, column.name, {}};
    std::string& name = placed.variable;
    for (std::size_t open = 0; name.ends_with(']') && (open = name.rfind('[')) != name.npos;
         name.resize(open)) {
      const std::size_t equals = name.find('=', open);
      if (equals == name.npos) break;
      const std::string dimension = name.substr(open + 1, equals - open - 1);
      const std::string label = name.substr(equals + 1, name.size() - equals - 2);
      Names& labels = labels_[dimension];
      placed.indices[dimension] = std::find(labels.begin(), labels.end(), label) - labels.begin();
      if (placed.indices[dimension] == std::ssize(labels)) labels.push_back(label);
    }
    std::replace(name.begin(), name.end(), '/', '_');
    return placed;
  }

  // The input may lack a dimension that only the targets had, so the labels give its coordinate.
  void add_kept_dimension(const std::string& name, const Names& labels) {
    const Dimension dimension{name, std::ssize(labels)};
    define(dimension);
    if (const Variable* const own = first_.coordinate(dimension);
        own != nullptr && own->type != NC_CHAR && labels_along(first_, dimension) == labels) {
      return copy_coordinate(*own);
    }
    std::vector<double> numbers;
    for (const std::string& label : labels) {
      if (const std::optional<double> number = parse_number(label, '.')) numbers.push_back(*number);
    }
    if (numbers.size() == labels.size())
      return put(define(name, NC_DOUBLE, {dimension}), whole({dimension}), numbers.data());
    put(define(name, NC_STRING, {dimension}), whole({dimension}), c_strings(labels).data());
  }

  void copy_coordinate(const Variable& coordinate) {
    if (coordinate.type == NC_CHAR) return;
    const int id = define(coordinate.name, coordinate.type, coordinate.dimensions);
    for (const std::string& name : first_.attribute_names(coordinate.group, coordinate.id)) {
      // Bounds name a variable that is not copied. An attribute that is not valid here is left out.
      if (name != "bounds") nc_.copy_att(coordinate.group, coordinate.id, name.c_str(), id_, id);
    }
    if (!axes_.contains(coordinate.name)) auxiliary_coordinates_.push_back(coordinate.name);
    const bool is_joined = axis_of(coordinate.dimensions, joined_) >= 0;
    Dictionary words;
    const auto values_in = [&](const NetcdfFile& file, const Variable& variable) {
      VariableReader reader(file, variable, {}, variable.is_text() ? &words : nullptr);
      const std::span<const double> values = reader.read(whole(variable.dimensions));
      return std::string(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    };
    for (Index at = 0; at < std::ssize(grid_.files); ++at) {
      const NetcdfFile file(grid_.files[at], grid_.allow_external);
      check_alike(first_, file, coordinate, grid_);
      const Variable& own = file.variable(coordinate.name);
      const Slab part = part_of(coordinate.dimensions, at);
      const auto is_stored_alike = [&](const char* name) {
        return file.numbers(own, name) == first_.numbers(coordinate, name);
      };
      if (is_joined ? own.type != coordinate.type || whole(own.dimensions).count != part.count ||
                          own.dimensions[0].name != coordinate.dimensions[0].name ||
                          !is_stored_alike("scale_factor") || !is_stored_alike("add_offset")
                    : values_in(file, own) != values_in(first_, coordinate)) {
        fail(MLP_ERROR_DATA,
             "{} and {} differ in the coordinate {}, so they cannot share a grid. Predict each on "
             "its own",
             first_.path(), file.path(), coordinate.name);
      }
      if (is_joined || at == 0) put(id, part, file.read(own, whole(own.dimensions)).get());
    }
  }

  void add_variable(const std::string& name, const std::vector<Placed>& parts) {
    Dimensions dimensions = grid_.dimensions;
    Dimensions kept;
    for (const auto& [dimension, index] : parts[0].indices)
      kept.push_back({dimension, std::ssize(labels_[dimension])});
    dimensions.insert(dimensions.end(), kept.begin(), kept.end());
    const auto rank = [&](const Dimension& it) {
      return std::find(grid_.order.begin(), grid_.order.end(), it.name);
    };
    std::stable_sort(dimensions.begin(), dimensions.end(),
                     [&](auto& one, auto& other) { return rank(one) < rank(other); });
    if (grid_.joined_axis < 0 && !joined_.empty())
      dimensions.insert(dimensions.begin(), {joined_, 1});

    const int id = define(name, NC_DOUBLE, dimensions);
    const double none = NAN;
    check(nc_.put_att(id_, id, "_FillValue", NC_DOUBLE, 1, &none), name);
    set_text(id, "units", parts[0].column->units);
    set_text(id, "coordinates", joined(auxiliary_coordinates_, " "));
    if (Names meanings = parts[0].column->meanings; !meanings.empty()) {
      std::vector<double> flags(meanings.size());
      std::iota(flags.begin(), flags.end(), 0);
      for (std::string& meaning : meanings) std::replace(meaning.begin(), meaning.end(), ' ', '_');
      check(nc_.put_att(id_, id, "flag_values", NC_DOUBLE, flags.size(), flags.data()), name);
      set_text(id, "flag_meanings", joined(meanings, " "));
    }

    for (Index file = 0, first_row = 0; file < std::ssize(grid_.files); ++file) {
      const Slab slab = part_of(dimensions, file);
      const Dimensions of_rows = grid_.dimensions_in(file);
      const std::vector<Index> points =
          offsets_of(whole(of_rows).count, strides_of(of_rows, dimensions, slab.count));
      const std::vector<Index> strides = strides_of(kept, dimensions, slab.count);
      std::vector<double> values(slab.size(), none);
      for (const Placed& part : parts) {
        if (part.indices.size() != kept.size()) check(NC_ENAMEINUSE, shown(name));
        Index offset = 0;
        for (const auto& [dimension, index] : part.indices) {
          if (axis_of(kept, dimension) < 0) check(NC_ENAMEINUSE, shown(name));
          offset += index * strides[axis_of(kept, dimension)];
        }
        for (Index row = 0; row < std::ssize(points); ++row)
          values[offset + points[row]] =
              part.column->values[(first_row + row) * part.column->stride];
      }
      put(id, slab, values.data());
      first_row += std::ssize(points);
    }
  }

  const Netcdf& nc_ = netcdf();
  const Grid& grid_;
  NetcdfFile first_;
  int id_ = -1;
  std::string joined_;                   // the dimension along which the files follow each other
  std::map<std::string, int> axes_;      // the ids of the dimensions
  std::map<std::string, Names> labels_;  // along each kept dimension
  Names auxiliary_coordinates_;
};

}  // namespace

void write_on_grid(const Grid& grid, const std::vector<GridColumn>& columns,
                   const std::function<void(std::string_view)>& write) {
  GridWriter writer(grid);
  writer.add(columns);
  writer.finish(write);
}

}  // namespace mlp::table
