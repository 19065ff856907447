#include "data/source.hpp"

#include <cstring>

namespace mlp {
namespace {

ArrayView packed(const ArrayView& shape, const Buffer<std::byte>& bytes) {
  return {bytes.data(), shape.type, shape.columns, shape.columns};
}

void copy_rows(const ArrayView& from, Index count, void* to) {
  const Index bytes = from.row_bytes();
  for (Index row = 0; row < count && bytes > 0; ++row) {
    std::memcpy(static_cast<std::byte*>(to) + row * bytes, from.from(row).data, bytes);
  }
}

}  // namespace

Rows Rows::slice(Range range) const {
  return {range.size(),
          features.from(range.begin),
          targets.from(range.begin),
          weights.from(range.begin),
          classes,
          labels == nullptr ? nullptr : labels + range.begin};
}

Index Rows::row_bytes() const {
  return features.row_bytes() + targets.row_bytes() + weights.row_bytes() +
         (classes > 0 ? Index{sizeof(*labels)} : 0);
}

RowStore::RowStore(const Rows& shape, Index capacity)
    : shape_(shape),
      features_(capacity * shape.features.row_bytes()),
      targets_(capacity * shape.targets.row_bytes()),
      weights_(capacity * shape.weights.row_bytes()),
      labels_(shape.classes > 0 ? capacity : 0) {
  shape_.count = capacity;
}

Rows RowStore::rows() const {
  return {shape_.count,
          packed(shape_.features, features_),
          packed(shape_.targets, targets_),
          packed(shape_.weights, weights_),
          shape_.classes,
          labels_.data()};
}

void* RowStore::features(Index at) { return features_.data() + at * shape_.features.row_bytes(); }
void* RowStore::targets(Index at) { return targets_.data() + at * shape_.targets.row_bytes(); }
void* RowStore::weights(Index at) { return weights_.data() + at * shape_.weights.row_bytes(); }
std::int32_t* RowStore::labels(Index at) { return labels_.data() + at; }

void RowStore::copy(const Rows& from, Index at) {
  copy_rows(from.features, from.count, features(at));
  copy_rows(from.targets, from.count, targets(at));
  copy_rows(from.weights, from.count, weights(at));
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
