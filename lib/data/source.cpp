#include "data/source.hpp"

#include <cstring>

namespace mlp {
namespace {

void copy_rows(const ArrayView& from, Index count, void* to) {
  const Index bytes = from.row_bytes();
  for (Index row = 0; row < count && bytes > 0; ++row) {
    std::memcpy(static_cast<std::byte*>(to) + row * bytes, from.from(row).data, bytes);
  }
}

}  // namespace

Rows Rows::slice(Range range) const {
  Rows part = *this;
  part.count = range.size();
  for (const auto array : kArrays) part.*array = (this->*array).from(range.begin);
  if (labels != nullptr) part.labels += range.begin;
  return part;
}

Index Rows::row_bytes() const {
  Index bytes = classes > 0 ? Index{sizeof(*labels)} : 0;
  for (const auto array : kArrays) bytes += (this->*array).row_bytes();
  return bytes;
}

RowStore::RowStore(const Rows& shape, Index capacity)
    : shape_(shape), labels_(shape.classes > 0 ? capacity : 0) {
  shape_.count = capacity;
  for (std::size_t part = 0; part < arrays_.size(); ++part)
    arrays_[part].resize(capacity * (shape.*Rows::kArrays[part]).row_bytes());
}

Rows RowStore::rows() const {
  Rows all = shape_;
  all.labels = labels_.data();
  for (std::size_t part = 0; part < arrays_.size(); ++part) {
    ArrayView& view = all.*Rows::kArrays[part];
    view = {arrays_[part].data(), view.type, view.columns, view.columns};
  }
  return all;
}

void* RowStore::array(std::size_t part, Index at) {
  return arrays_[part].data() + at * (shape_.*Rows::kArrays[part]).row_bytes();
}

std::int32_t* RowStore::labels(Index at) { return labels_.data() + at; }

void RowStore::copy(const Rows& from, Index at) {
  for (std::size_t part = 0; part < arrays_.size(); ++part)
    copy_rows(from.*Rows::kArrays[part], from.count, array(part, at));
  if (from.classes > 0) std::copy_n(from.labels, from.count, labels(at));
}

void Dataset::read(Range range, RowStore& store, Index at) const {
  if (stream) {
    stream->read(range, store, at);
  } else {
    store.copy(rows.slice(range), at);
  }
}

void Dataset::for_each_piece(Range range,
                             const std::function<void(const Rows&, Index)>& visit) const {
  if (range.empty()) return;
  if (!stream) return visit(rows.slice(range), range.begin);
  // Small enough to stay in the last-level cache between the read and the visit.
  const Index bytes = std::min(stream->memory_budget() / 4, Index{8} << 20U);
  const Index capacity = std::clamp<Index>(bytes / rows.row_bytes(), 1, range.size());
  RowStore store(rows, capacity);
  for (Index first = range.begin; first < range.end;) {
    Range piece = range.chunk(first, capacity);
    if (piece.end < range.end && stream->block_around(piece.end).begin > first) {
      piece.end = stream->block_around(piece.end).begin;
    }
    stream->read(piece, store, 0);
    visit(store.rows().slice({0, piece.size()}), first);
    first = piece.end;
  }
}

}  // namespace mlp
