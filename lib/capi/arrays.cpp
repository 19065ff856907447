#include "capi/arrays.hpp"

namespace mlp::capi {
namespace {

// Whether a row of `first` meets a row of `second`, leaving out pairs of equal number if asked to.
bool overlaps(const Footprint& first, const Footprint& second, Index rows, bool same_row_may) {
  const Index distance = second.begin - first.begin;
  if (first.width == 0 || second.width == 0 ||
      distance >= (rows - 1) * first.stride + first.width ||
      -distance >= (rows - 1) * second.stride + second.width)
    return false;
  if (rows == 1) return !same_row_may;
  if (first.stride != second.stride) return true;
  // The two may be columns of one table. Then only the nearest rows can meet.
  const Index nearest = distance / first.stride;
  for (Index shift = nearest - 1; shift <= nearest + 1; ++shift) {
    const Index gap = distance - shift * first.stride;
    if (std::abs(shift) < rows && gap < first.width && -gap < second.width &&
        (shift != 0 || !same_row_may))
      return true;
  }
  return false;
}

}  // namespace

mlp_status report_nan_rows(Index nan_rows, Index rows) {
  return mlp_set_error(
      MLP_NAN_ROWS,
      concat(nan_rows, " of ", rows,
             " rows have no prediction: an input is NaN, infinite, missing, of an unknown "
             "category or outside the domain of its transform, or the result overflows")
          .c_str());
}

void check_overlap(Index rows, std::initializer_list<Footprint> inputs,
                   std::initializer_list<Footprint> results) {
  const auto check = [&](const Footprint& first, const Footprint& second, bool same_row_may) {
    if (!overlaps(first, second, rows, same_row_may)) return;
    fail(MLP_ERROR_ARGUMENT, first.name, " and ", second.name,
         " overlap; a result can take the place of an input only if their rows have the same "
         "stride and start");
  };
  for (const Footprint* result = results.begin(); result != results.end() && rows > 0; ++result) {
    if (result->width == 0) continue;
    for (const Footprint& input : inputs) check(input, *result, true);
    for (const Footprint* other = results.begin(); other != result; ++other)
      check(*other, *result, false);
  }
}

}  // namespace mlp::capi
