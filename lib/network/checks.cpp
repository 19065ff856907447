#include "network/checks.hpp"

#include <cmath>

namespace mlp {
namespace {

void check_labels(const BoundRows& bound) {
  const Rows& rows = bound.rows;
  const Index classes = bound.network.classes();
  for (Index row = 0; row < rows.count; ++row) {
    const std::int32_t label = rows.labels[row];
    const Index limit =
        bound.binding.classes.empty() ? std::min(rows.classes, classes) : rows.classes;
    if (label < 0 || label >= limit) {
      fail(MLP_ERROR_DATA, "the label of row ", bound.first_row + row, " is ", label,
           ", outside 0 to ", limit - 1);
    }
    if (bound.binding.model_class(label) < 0) {
      fail(MLP_ERROR_DATA, "the label '", bound.schema.classes[label],
           "' is not one of the model's classes");
    }
  }
}

template <class T>
void check_targets(const BoundRows& bound, Loss loss) {
  const bool probabilities = bound.network.task != Task::regression;
  const bool counts = loss == Loss::poisson;
  const double highest = probabilities ? 1 : std::numeric_limits<double>::max();
  const double lowest = probabilities || counts ? 0 : -highest;
  const char* const expected = probabilities ? "from 0 to 1, as a classifier needs"
                               : counts      ? "a count of 0 or more, as the Poisson loss needs"
                                             : "a finite number";
  const auto& entries = bound.binding.targets.entries();
  for (Index row = 0; row < bound.rows.count; ++row) {
    double sum = 0;
    for (Index output = 0; output < bound.network.outputs(); ++output) {
      const Index column = entries.empty() ? output : entries[output].column;
      const auto value = static_cast<double>(bound.rows.targets.row<T>(row)[column]);
      if (!(value >= lowest && value <= highest)) {
        fail(MLP_ERROR_DATA, "target ", column, " of row ", bound.first_row + row, " is ",
             std::isnan(value) ? "NaN" : to_text(value), ", not ", expected);
      }
      sum += value;
    }
    if (loss == Loss::cross_entropy && std::abs(sum - 1) > 1e-3) {
      fail(MLP_ERROR_DATA, "the class probabilities of row ", bound.first_row + row, " add up to ",
           sum, ", not 1");
    }
  }
}

void check_weights(const BoundRows& bound) {
  for (Index row = 0; row < bound.rows.count; ++row) {
    const double weight = bound.rows.weights.at(row, 0);
    if (!(weight >= 0 && weight <= std::numeric_limits<float>::max())) {
      fail(MLP_ERROR_DATA, "the weight of row ", bound.first_row + row, " is ", weight,
           ", not a finite number of 0 or more");
    }
  }
}

void check_cell(const BoundRows& bound, Index row, const ColumnMap::Entry& entry) {
  const double cell = bound.rows.features.at(row, entry.column);
  if (std::isnan(cell) ? entry.has_gaps : std::isfinite(entry.translate(cell))) return;
  const std::string place =
      concat(bound.schema.describe_column(entry.column), " of row ", bound.first_row + row);
  if (std::isnan(cell))
    fail(MLP_ERROR_DATA, place, " is NaN, and the model does not fill gaps there");
  if (std::isinf(cell)) fail(MLP_ERROR_DATA, place, " is infinite");
  if (cell < 0 || cell >= static_cast<double>(entry.categories.size()) ||
      cell != std::floor(cell)) {
    fail(MLP_ERROR_DATA, place, " is ", cell, ", not the index of a category");
  }
  fail(MLP_ERROR_DATA, place, " is '",
       bound.schema.columns[entry.column].categories[static_cast<Index>(cell)],
       "', a category that the model does not have");
}

}  // namespace

void check_answers(const BoundRows& bound, Loss loss) {
  if (bound.rows.classes > 0) {
    check_labels(bound);
  } else {
    with_type(bound.rows.targets.type, [&]<class T>(T) { check_targets<T>(bound, loss); });
  }
  if (bound.rows.weights.columns > 0) check_weights(bound);
  check_derivatives(bound.rows, bound.schema, bound.first_row);
}

void check_derivatives(const Rows& rows, const Schema& schema, Index first_row) {
  if (rows.derivatives.columns == 0) return;
  const Index columns = rows.features.columns;
  std::vector<Index> categorical;
  for (Index column = 0; column < std::ssize(schema.columns); ++column) {
    if (!schema.columns[column].categories.empty()) categorical.push_back(column);
  }
  with_type(rows.derivatives.type, [&]<class T>(T) {
    for (Index row = 0; row < rows.count; ++row) {
      for (Index target = 0; target < rows.targets.columns; ++target) {
        const T* const values = rows.derivatives.row<T>(row) + target * columns;
        const auto refuse = [&](Index column, const char* why) {
          fail(MLP_ERROR_DATA, "the derivative of target ", target, " by ",
               schema.describe_column(column), " in row ", first_row + row, why);
        };
        for (Index column = 0; column < columns; ++column) {
          if (std::isinf(values[column])) refuse(column, " is infinite; NaN marks an unknown one");
        }
        for (const Index column : categorical) {
          if (!std::isnan(values[column]))
            refuse(column, " must be NaN: that column is categorical");
        }
      }
    }
  });
}

void check_domain(const BoundRows& bound, const Selection& rows, mlp_side side,
                  std::span<const Transform> transforms) {
  for (Index index = 0; index < rows.size(); ++index) {
    for (Index i = 0; i < std::ssize(transforms); ++i) {
      if (transforms[i].is_none()) continue;
      const double value = bound.map(side).value(bound.array(side), rows[index], i);
      if (std::isfinite(transforms[i].apply(value))) continue;
      fail(MLP_ERROR_DATA, bound.network.describe(side, i), " of row ",
           bound.first_row + rows[index], " is ", value, ", outside the domain of its transform ",
           transforms[i].name(), "; asinh takes any sign");
    }
  }
}

void check_features(const BoundRows& bound) {
  const ColumnMap& map = bound.binding.features;
  for (Index row = 0; row < bound.rows.count; ++row) {
    for (const ColumnMap::Entry& entry : map.entries()) check_cell(bound, row, entry);
    for (Index column = 0; map.is_direct() && column < bound.rows.features.columns; ++column) {
      check_cell(bound, row, {column, column, 1, {}, false, 0});
    }
  }
}

}  // namespace mlp
