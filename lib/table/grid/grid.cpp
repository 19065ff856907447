#include "table/grid/grid.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <numeric>
#include <utility>

#include "table/fail.hpp"
#include "table/grid/matching.hpp"
#include "table/grid/variable_reader.hpp"

namespace mlp::table {
namespace {

// A column: a variable, at one index along each kept dimension that it has.
struct Slice {
  const Variable* variable;
  Dimensions kept;
  Index index;  // row-major over `kept`
};

// One variable of one file, spread over the points of a slab of the grid.
class Broadcast {
 public:
  Broadcast(const NetcdfFile& file, const Slice& slice, const Dimensions& grid, const Gaps& gaps,
            Dictionary* words)
      : variable_(file.variable(slice.variable->name)),
        kept_(slice.kept),
        grid_(grid),
        reader_(file, variable_, gaps, words) {
    Index last = -1;
    for (const Dimension& dimension : variable_.dimensions) {
      const Index axis = axis_of(grid, dimension.name);
      is_transposed_ = is_transposed_ || (axis >= 0 && axis < last);
      last = std::max(last, axis);
    }
  }

  void move_to(const Slab& slab) {
    // The slabs of a transposed variable are strewn over all of it, so it is read once and whole.
    Slab own = whole(variable_.dimensions);
    for (std::size_t at = 0; at < own.count.size() && !is_transposed_; ++at) {
      if (const Index axis = axis_of(grid_, variable_.dimensions[at].name); axis >= 0) {
        own.start[at] = slab.start[axis];
        own.count[at] = slab.count[axis];
      }
    }
    values_ = reader_.read(own).data();
    const std::vector<Index> strides = strides_of(grid_, variable_.dimensions, own.count);
    for (std::size_t axis = 0; axis < strides.size() && is_transposed_; ++axis)
      values_ += strides[axis] * slab.start[axis];
    // Slabs differ only along their slowest dimension, so a smaller one has the first of these.
    if (std::ssize(points_) < slab.size()) points_ = offsets_of(slab.count, strides);
    slices_ = offsets_of(whole(kept_).count, strides_of(kept_, variable_.dimensions, own.count));
  }

  // Copies one slice's values at some of the slab's points.
  void gather(Index slice, std::span<const Index> points, double* to, Index stride) const {
    const double* const values = values_ + slices_[slice];
    for (std::size_t row = 0; row < points.size(); ++row)
      to[row * stride] = values[points_[points[row]]];
  }

 private:
  const Variable& variable_;
  const Dimensions& kept_;
  const Dimensions& grid_;
  VariableReader reader_;
  bool is_transposed_ = false;
  const double* values_ = nullptr;
  std::vector<Index> points_;
  std::vector<Index> slices_;
};

// The next run of at most `most` points from `first` on that forms a slab.
Slab slab_at(const Dimensions& dimensions, Index first, Index most) {
  Slab slab = whole(dimensions);
  for (Index axis = std::ssize(dimensions) - 1; axis >= 0; --axis) {
    const Index length = dimensions[axis].length;
    slab.start[axis] = first % length;
    slab.count[axis] = std::clamp<Index>(most, 1, length - first % length);
    most = static_cast<Index>(slab.count[axis]) == length ? most / length : 1;
    first /= length;
  }
  return slab;
}

// -1 if there is none.
Index find_infinity(std::span<const double> values) {
  const auto is_infinite = [](double value) {
    return std::abs(value) > std::numeric_limits<double>::max();
  };
  double found = 0;  // GCC vectorises this with a double, and not with a bool
  for (const double value : values) found = is_infinite(value) ? 1 : found;
  return found == 0 ? -1 : std::find_if(values.begin(), values.end(), is_infinite) - values.begin();
}

class GridSource : public Source {
 public:
  GridSource(const std::string& file, SourceOptions options)
      : options_(std::move(options)), first_(file, options_.allow_external) {
    path = file;
    grid = std::make_shared<Grid>();
    grid->files = options_.more_files;
    grid->files.insert(grid->files.begin(), file);
    grid->allow_external = options_.allow_external;
    for (const Variable& variable : first_.variables()) add_columns(variable);
    for (const std::string& name : options_.kept_dimensions) {
      if (!labels_.contains(name) && options_.usual_dimensions.empty())
        fail(MLP_ERROR_ARGUMENT, "--keep-dims: {} has no dimension {}", path, shown(name));
    }
    profiles.resize(names.size());
  }

  Columns read(const std::vector<Use>& uses) override {
    for (Index position = 0; position < width(); ++position) {
      if (uses[position].role != Use::skipped) use(position, uses[position]);
    }
    std::vector<const Variable*> variables;
    for (Group& group : groups_) {
      std::stable_sort(group.positions.begin(), group.positions.end(),
                       [&](Index one, Index other) { return uses[one].order < uses[other].order; });
      if (group.positions.empty()) continue;
      group.matrix = std::make_shared<Matrix>(std::ssize(group.positions), options_.spool_folder);
      for (const Index position : group.positions) {
        const Variable* const variable = slices_[position].variable;
        if (std::find(variables.begin(), variables.end(), variable) == variables.end())
          variables.push_back(variable);
      }
    }
    find_grid(first_, variables, options_, *grid);
    // A file that does not fit is refused before the long work on those ahead of it.
    for (const std::string& name : grid->files) {
      const NetcdfFile file(name, options_.allow_external);
      Index length = 0;
      for (const Variable* variable : variables)
        length = std::max(length, check_alike(first_, file, *variable, *grid));
      grid->joined_lengths.push_back(length);
    }
    for (Index at = 0; at < std::ssize(grid->files); ++at)
      read_file(NetcdfFile(grid->files[at], true), grid->dimensions_in(at));
    if (groups_[1].matrix->rows() == 0)
      fail(MLP_ERROR_DATA, "{} has no point{}", path,
           rows_without_target > 0 ? " with a target" : "s");
    description = "the points of " + describe(grid->dimensions);
    if (grid->files.size() > 1)
      description += ", and of " + counted(std::ssize(grid->files) - 1, "more file");

    Columns columns(width());
    for (const Group& group : groups_) {
      for (Index at = 0; at < std::ssize(group.positions); ++at) {
        const Variable* const variable = slices_[group.positions[at]].variable;
        Column& added = columns[group.positions[at]] = column(group.positions[at]);
        added.matrix = group.matrix;
        added.index = at;
        added.units = first_.text(*variable, "units");
        if (words_.contains(variable)) added.words = words_[variable].words();
      }
    }
    groups_ = {};
    return columns;
  }

 private:
  struct Group {
    Positions positions;
    std::shared_ptr<Matrix> matrix;
    std::vector<double> cells;  // of the slab that is being gathered
    Index filled = 0;
    std::vector<double> stored;  // of the one before it
  };

  void add_columns(const Variable& variable) {
    Dimensions kept;
    Names columns{variable.name};
    for (const std::string& name : options_.kept_dimensions) {
      const Index axis = axis_of(variable.dimensions, name);
      if (axis < 0 || axis_of(kept, name) >= 0) continue;
      kept.push_back(variable.dimensions[axis]);
      if (whole(kept).size() + std::ssize(names) > kMaxColumns)
        fail(MLP_ERROR_LIMIT, "--keep-dims: {} would have more than the limit of {} columns", path,
             kMaxColumns);
      Names& labels = labels_[name];
      if (std::ssize(labels) != kept.back().length) labels = labels_along(first_, kept.back());
      Names longer;
      for (const std::string& column : columns) {
        for (const std::string& label : labels)
          longer.push_back(fmt::format("{}[{}={}]", column, name, label));
      }
      columns = std::move(longer);
    }
    for (Index index = 0; index < std::ssize(columns); ++index) {
      names.push_back(columns[index]);
      slices_.push_back({&variable, kept, index});
    }
  }

  void use(Index position, const Use& use) {
    const Variable* const variable = slices_[position].variable;
    if (variable->is_text() && use.kind == Use::numbers)
      fail(MLP_ERROR_DATA, "{} in {} holds text where numbers are needed", variable->name, path);
    if (variable->is_text() || use.kind == Use::words) words_[variable];
    groups_[use.role == Use::target ? 0 : (use.role == Use::feature ? 1 : 2)].positions.push_back(
        position);
  }

  void read_file(const NetcdfFile& file, const Dimensions& dimensions) {
    std::map<const Variable*, Broadcast> broadcasts;
    std::vector<const Broadcast*> of_column(width());
    Index columns = 0;
    for (const Group& group : groups_) {
      for (const Index position : group.positions) {
        const Slice& slice = slices_[position];
        Dictionary* const words =
            words_.contains(slice.variable) ? &words_[slice.variable] : nullptr;
        of_column[position] =
            &broadcasts.try_emplace(slice.variable, file, slice, dimensions, options_.gaps, words)
                 .first->second;
        ++columns;
      }
    }
    // A slab is long enough for the library's calls to be cheap, and a run stays in the cache.
    const Index slab_rows = std::clamp<Index>((1 << 21) / columns, 1, 1 << 15);
    const Index run_rows = std::max<Index>(64, (1 << 11) / columns);
    std::vector<Index> points;
    std::future<void> storing;
    for (Index first = 0, all = whole(dimensions).size(); first < all;) {
      const Slab slab = slab_at(dimensions, first, slab_rows);
      for (auto& [variable, broadcast] : broadcasts) broadcast.move_to(slab);
      for (Index run = 0, size = slab.size(); run < size; run += run_rows) {
        points.resize(std::min(run_rows, size - run));
        std::iota(points.begin(), points.end(), run);
        for (Group& group : groups_) {
          const Index stride = std::ssize(group.positions);
          group.cells.resize(std::max<Index>(std::ssize(group.cells), size * stride));
          double* const to = group.cells.data() + group.filled;
          for (Index at = 0; at < stride; ++at) {
            const Index position = group.positions[at];
            of_column[position]->gather(slices_[position].index, points, to + at, stride);
          }
          if (&group == groups_.data() && stride > 0 && options_.drops_rows_without_target)
            drop_gaps(points, to, stride);
          if (const Index at = find_infinity({to, points.size() * stride}); at >= 0)
            refuse_infinity(file, group.positions[at % stride], dimensions,
                            first + points[at / stride]);
          group.filled += std::ssize(points) * stride;
        }
      }
      first += slab.size();
      store(storing);
    }
    if (storing.valid()) storing.get();
  }

  // Storing a slab takes as long as reading it, so another thread does that meanwhile.
  void store(std::future<void>& storing) {
    if (storing.valid()) storing.get();
    std::vector<std::pair<Matrix*, std::span<const double>>> parts;
    for (Group& group : groups_) {
      std::swap(group.cells, group.stored);
      parts.emplace_back(group.matrix.get(),
                         std::span(group.stored).first(std::exchange(group.filled, 0)));
    }
    storing = std::async(std::launch::async, [parts] {
      for (const auto& [matrix, cells] : parts) {
        if (!cells.empty()) matrix->append(cells);
      }
    });
  }

  // Drops the points, and their rows of `cells`, that have a gap there.
  void drop_gaps(std::vector<Index>& points, double* cells, Index stride) {
    Index kept = 0;
    for (Index row = 0; row < std::ssize(points); ++row) {
      bool has_gap = false;
      for (Index at = 0; at < stride; ++at)
        has_gap |= std::isnan(cells[kept * stride + at] = cells[row * stride + at]);
      points[kept] = points[row];
      kept += has_gap ? 0 : 1;
    }
    rows_without_target += std::ssize(points) - kept;
    points.resize(kept);
  }

  [[noreturn]] void refuse_infinity(const NetcdfFile& file, Index position, Dimensions dimensions,
                                    Index point) const {
    const Slab place = slab_at(dimensions, point, 1);
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis)
      dimensions[axis].length = static_cast<Index>(place.start[axis]);
    fail(MLP_ERROR_DATA, "{} in {} is infinite at {}, counting from 0", names[position],
         file.path(), describe(dimensions));
  }

  SourceOptions options_;
  NetcdfFile first_;
  std::vector<Slice> slices_;            // one for each column
  std::map<std::string, Names> labels_;  // along each kept dimension
  std::map<const Variable*, Dictionary> words_;
  std::array<Group, 3> groups_;  // the targets, the features, and the rest
};

}  // namespace

std::unique_ptr<Source> open_grid(const std::string& file, const SourceOptions& options) {
  return std::make_unique<GridSource>(file, options);
}

}  // namespace mlp::table
