#include "plan/prefetch.hpp"

#include <bit>

namespace mlp::engine {
namespace {

void prefetch_line(const void* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");  // or GCC drops a function that only prefetches, as having no effect
}

void prefetch_array(const ArrayView& array, const Selection& rows) {
  constexpr Index kLineBytes = kLineValues * sizeof(float);
  // The gather reads a row's tail with the narrowest vector that holds it.
  const Index tail = array.row_bytes() % kLineBytes;
  const Index bytes = array.row_bytes() - tail +
                      (tail == 0 ? 0 : std::max<Index>(16, std::bit_ceil<std::size_t>(tail)));
  const Index stride = array.stride * element_bytes(array.type);
  for (Index index = 0; index < rows.size() && bytes > 0; ++index) {
    const std::byte* const row = static_cast<const std::byte*>(array.data) + rows[index] * stride;
    for (Index at = 0; at < bytes; at += kLineBytes) prefetch_line(row + at);
    prefetch_line(row + bytes - 1);
  }
}

}  // namespace

void Lookahead::aim(const Rows* rows, const Selection& next) {
  rows_ = rows;
  next_ = next;
  done_ = 0;
  pace_ = calls_ == 0 ? 1 : ceil_div(next.size(), calls_);
  calls_ = 0;
}

void Lookahead::prefetch() {
  prefetch_rows(*rows_, next_.chunk(done_, pace_));
  done_ += pace_;
}

void prefetch_rows(const Rows& rows, const Selection& some) {
  prefetch_array(rows.features, some);
  prefetch_array(rows.targets, some);
  prefetch_array(rows.derivatives, some);
  for (Index i = 0; i < some.size() && rows.classes > 0; ++i) prefetch_line(rows.labels + some[i]);
}

}  // namespace mlp::engine
