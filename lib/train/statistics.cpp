#include "train/statistics.hpp"

#include <bit>
#include <cmath>

#include "kernels/moments.hpp"

namespace mlp::train {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Index width_of(const Network& network, mlp_side side) {
  return side == MLP_INPUTS ? network.inputs() : network.outputs();
}

// Calls visit(array, its rows) over the encoded and transformed members of a piece.
void for_each_transformed(const BoundRows& piece, const Selection& members, mlp_side side,
                          std::span<const Transform> transforms, const auto& visit) {
  const Index width = width_of(piece.network, side);
  const bool changes = std::any_of(transforms.begin(), transforms.end(),
                                   [](const Transform& one) { return !one.is_none(); });
  std::vector<double> encoded(piece.map(side).is_direct() ? 0 : kEncodedRows * width);
  std::vector<double> transformed(changes ? kEncodedRows * width : 0);
  for_each_encoded(piece.map(side), piece.array(side), members, encoded.data(),
                   [&](const ArrayView& array, const Selection& rows, Index /*at*/) {
                     if (!changes) return visit(array, rows);
                     for (Index first = 0; first < rows.size(); first += kEncodedRows) {
                       const Selection some = rows.chunk(first, kEncodedRows);
                       for (Index i = 0; i < some.size() * width; ++i)
                         transformed[i] =
                             transforms[i % width].apply(array.at(some[i / width], i % width));
                       visit(ArrayView{transformed.data(), MLP_FLOAT64, width, width},
                             Selection::first(some.size()));
                     }
                   });
}

// This process's moments.
kernels::Moments find_moments(const Subset& subset, mlp_side side,
                              std::span<const Transform> transforms) {
  const Index width = width_of(subset.network(), side);
  const Index size = padded(width);
  kernels::Moments moments{{},
                           Buffer<double>(size),
                           Buffer<double>(size),
                           Buffer<double>(size, kInfinity),
                           Buffer<double>(size, -kInfinity)};
  subset.for_each_piece([&](const BoundRows& piece, const Selection& members) {
    for_each_transformed(piece, members, side, transforms,
                         [&](const ArrayView& array, const Selection& rows) {
                           if (moments.shift.empty() && rows.size() > 0) {
                             moments.shift.resize(size);
                             for (Index column = 0; column < width; ++column)
                               moments.shift[column] = array.at(rows[0], column);
                           }
                           kernels::add_moments(array, rows, moments);
                         });
    for (Index column = 0; column < width; ++column) {
      if (std::isfinite(moments.squares[column])) continue;
      check_features(piece);
      check_domain(piece, members, side, transforms);
      fail(MLP_ERROR_DATA, subset.network().describe(side, column),
           " has values too large to work with");
    }
  });
  moments.shift.resize(size);
  return moments;
}

// Sums of a series of numbers that may have gaps.
struct Sums {
  double count = 0, sum = 0, squares = 0;

  void add(double value) {
    if (!std::isfinite(value)) return;
    ++count;
    sum += value;
    squares += value * value;
  }
  // The squared distances from the mean.
  [[nodiscard]] double scatter() const {
    return count == 0 ? 0 : std::max(0.0, squares - sum * sum / count);
  }
};

}  // namespace

void fit_fills(Network& network, const Subset& training, const Group& group) {
  const std::vector<ColumnMap::Entry>& entries = training.binding().features.entries();
  // A numeric column's tally is its sum and count; a categorical one's, the count of each category.
  std::vector<std::pair<Index, Index>> columns;  // with where each one's tally starts
  Index size = 0;
  for (Index column = 0; column < std::ssize(entries); ++column) {
    if (!entries[column].has_gaps || !std::isnan(entries[column].fill)) continue;
    columns.emplace_back(column, size);
    size += entries[column].inputs + 1;
  }
  if (columns.empty()) return;

  std::vector<double> tallies(size);
  training.for_each_piece([&](const BoundRows& piece, const Selection& rows) {
    for (Index i = 0; i < rows.size(); ++i) {
      for (const auto& [column, at] : columns) {
        const ColumnMap::Entry& entry = entries[column];
        const double value = entry.translate(piece.rows.features.at(rows[i], entry.column));
        if (!std::isfinite(value)) continue;
        if (entry.categories.empty()) tallies[at] += value;
        tallies[at + (entry.categories.empty() ? 1 : static_cast<Index>(value))] += 1;
      }
    }
  });
  group.reduce(tallies, MLP_SUM);
  for (const auto& [column, at] : columns) {
    const double* const tally = &tallies[at];
    Column& filled = network.schema.columns[column];
    filled.fill =
        filled.categories.empty()
            ? tally[0] / std::max(1.0, tally[1])
            : static_cast<double>(std::max_element(tally, tally + filled.inputs()) - tally);
  }
}

Subset checked_rows(Network& network, const Dataset& dataset, Loss loss, const Group& group,
                    const char* what) {
  Subset all = rows_that_count(network, dataset);
  check_and_count(all, loss);
  check_has_rows(all, group, what);
  fit_fills(network, all, group);
  all.bind_again();
  return all;
}

Statistics statistics_of(const Subset& subset, mlp_side side, std::span<const Transform> transforms,
                         const Group& group) {
  const Index width = width_of(subset.network(), side);
  const kernels::Moments moments = find_moments(subset, side, transforms);
  const auto count = static_cast<double>(std::max<Index>(1, subset.count()));
  const double fraction = static_cast<double>(subset.count()) / static_cast<double>(subset.total);
  const auto local_mean = [&](Index i) { return moments.shift[i] + moments.sum[i] / count; };
  const auto combined = [&](mlp_reduction reduction, const auto& local) {
    std::vector<double> values(width);
    for (Index i = 0; i < width; ++i) values[i] = local(i);
    group.reduce(values, reduction);
    return values;
  };

  Statistics all;
  all.rows = static_cast<double>(subset.total);
  all.mean = combined(MLP_SUM, [&](Index i) { return fraction * local_mean(i); });
  all.deviation = combined(MLP_SUM, [&](Index i) {
    const double within = moments.squares[i] / count - std::pow(moments.sum[i] / count, 2);
    return fraction * (std::max(0.0, within) + std::pow(local_mean(i) - all.mean[i], 2));
  });
  all.maximum = combined(MLP_MAX, [&](Index i) { return moments.maximum[i]; });
  all.minimum = combined(MLP_MAX, [&](Index i) { return -moments.minimum[i]; });
  for (double& value : all.deviation) value = std::sqrt(value);
  for (double& value : all.minimum) value = -value;
  return all;
}

Statistics merged(const Statistics& first, const Statistics& second) {
  if (first.rows == 0) return second;
  Statistics both = first;
  both.rows += second.rows;
  const double weight = second.rows / both.rows;
  for (std::size_t i = 0; i < both.mean.size(); ++i) {
    const double distance = second.mean[i] - first.mean[i];
    both.mean[i] += weight * distance;
    both.deviation[i] =
        std::sqrt((1 - weight) * (std::pow(first.deviation[i], 2) + weight * distance * distance) +
                  weight * std::pow(second.deviation[i], 2));
    both.minimum[i] = std::min(first.minimum[i], second.minimum[i]);
    both.maximum[i] = std::max(first.maximum[i], second.maximum[i]);
  }
  return both;
}

bool varies(const Statistics& all, Index column) {
  return all.maximum[column] - all.minimum[column] > 1e-15 * std::abs(all.mean[column]) &&
         all.deviation[column] > 1e-300;
}

// Nothing else from 0 to 1 has so much variance.
bool is_indicator(const Statistics& all, Index column) {
  return all.minimum[column] >= 0 && all.maximum[column] <= 1 &&
         std::pow(all.deviation[column], 2) >=
             all.mean[column] * (1 - all.mean[column]) * (1 - 1e-9) &&
         all.maximum[column] - all.minimum[column] == 1;
}

double distance_between(const Statistics& some, const Statistics& all) {
  double distance = 0;
  for (Index i = 0; i < std::ssize(all.mean); ++i) {
    if (varies(all, i))
      distance = std::hypot(distance, (some.mean[i] - all.mean[i]) / all.deviation[i]);
  }
  return distance;
}

Index hash_of(const Subset& subset, const Group& group) {
  const Network& network = subset.network();
  // A row's hash is a random linear form of its values' bits, mixed so that it ties them together.
  std::vector<std::uint32_t> factors(network.inputs() + network.outputs());
  std::generate(factors.begin(), factors.end(), [random = Random(0, 0)]() mutable {
    return static_cast<std::uint32_t>(random.next() | 1U);
  });
  std::uint32_t total = 0;
  std::vector<std::uint32_t> forms;
  subset.for_each_piece([&](const BoundRows& piece, const Selection& members) {
    constexpr Index kRun = 1024;
    for (Index first = 0; first < members.size(); first += kRun) {
      const Selection run = members.chunk(first, kRun);
      forms.assign(run.size(), 0);
      for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
        if (piece.array(side).columns == 0) continue;
        const std::uint32_t* const factor = &factors[side == MLP_INPUTS ? 0 : network.inputs()];
        std::uint32_t* form = forms.data();
        for_each_transformed(
            piece, run, side, {}, [&](const ArrayView& array, const Selection& rows) {
              with_type(array.type, [&]<class T>(T) {
                for (Index index = 0; index < rows.size(); ++index) {
                  const T* const values = array.row<T>(rows[index]);
                  std::uint32_t sum = 0;
                  for (Index i = 0; i < array.columns; ++i) {
                    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(values[i]));
                    sum += (bits ^ bits >> 16U) * factor[i];
                  }
                  *form++ += sum;
                }
              });
            });
      }
      for (Index i = 0; i < run.size(); ++i)
        total += static_cast<std::uint32_t>(
            Random(forms[i], piece.rows.classes > 0 ? piece.class_of(run[i]) : 0).next());
    }
  });
  return group.sum(Index{total}) % (Index{1} << 32U) + 1;
}

double balanced_derivative_weight(const Subset& subset, const Group& group) {
  const Network& network = subset.network();
  const Index outputs = network.outputs();
  const Index entries = outputs * network.inputs();
  std::vector<Sums> sums(entries + outputs);  // the derivatives, then the targets
  std::vector<double> scaled(entries);
  subset.for_each_piece([&](const BoundRows& piece, const Selection& rows) {
    for (Index index = 0; index < rows.size() && piece.has_derivatives(); ++index) {
      piece.scale_derivatives<double>(rows.chunk(index, 1), {scaled.data(), 0}, network.inputs(),
                                      1);
      for (Index i = 0; i < entries; ++i) sums[i].add(scaled[i]);
      for (Index i = 0; i < outputs; ++i)
        sums[entries + i].add(
            network.scaling[MLP_OUTPUTS].expand(i, piece.target(rows[index], i)).value);
    }
  });
  group.reduce({&sums[0].count, 3 * sums.size()}, MLP_SUM);
  // The spread of a nearly linear function's derivatives, or of one row, is taken to be at least a
  // small part of their size.
  const auto spread = [&](std::span<const Sums> some, double least) {
    double total = 0;
    for (const Sums& one : some) total += std::max(one.scatter(), least * one.squares);
    return total / static_cast<double>(some.size());
  };
  const double of_derivatives = spread(std::span(sums).first(entries), 0.01);
  const double of_targets = spread(std::span(sums).subspan(entries), 0);
  const double weight = of_targets / of_derivatives;
  return std::isnormal(weight) ? std::clamp(weight, 1e-20, 1e20) : 1;
}

std::vector<double> class_weights(const ClassWeights& asked, const Subset& training,
                                  const Group& group) {
  if (!asked.balanced) return asked.given;
  const std::vector<Index> counts = count_classes(training);
  std::vector<double> weights(counts.begin(), counts.end());
  group.reduce(weights, MLP_SUM);
  const double even = static_cast<double>(training.total) / static_cast<double>(weights.size());
  for (double& weight : weights) weight = weight > 0 ? even / weight : 1;
  return weights;
}

void normalise_weights(Subset& subset, std::vector<double> class_weights, const Group& group) {
  subset.weighting = {std::move(class_weights), 1};
  const bool weighted = subset.bound(subset.dataset().rows).is_weighted();
  double sum = weighted ? 0 : static_cast<double>(subset.count());
  if (weighted) {
    subset.for_each_piece([&](const BoundRows& piece, const Selection& rows) {
      for (Index i = 0; i < rows.size(); ++i) sum += piece.weight_of(rows[i]);
    });
  }
  sum = group.sum(sum);
  if (sum == 0)
    fail(MLP_ERROR_DATA, "all ", subset.total, " training or validation rows have a weight of 0");
  subset.weighting.factor = static_cast<double>(subset.total) / sum;
}

}  // namespace mlp::train
