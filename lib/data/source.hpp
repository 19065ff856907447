// Where rows come from: the caller's arrays, libmlp's memory, or a file read piece by piece.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "core/buffer.hpp"
#include "data/array.hpp"
#include "data/schema.hpp"

namespace mlp {

// Rows in memory. Each part but the features may be absent.
struct Rows {
  Index count = 0;
  ArrayView features;
  ArrayView targets;
  ArrayView weights;  // one column
  Index classes = 0;  // 0 without labels
  const std::int32_t* labels = nullptr;
  ArrayView derivatives = {};  // targets x features columns

  // The parts other than the labels, which all are handled alike.
  static constexpr std::array kArrays{&Rows::features, &Rows::targets, &Rows::weights,
                                      &Rows::derivatives};

  [[nodiscard]] Rows slice(Range range) const;
  [[nodiscard]] Index row_bytes() const;
};

// Owns room for `capacity` unpadded rows with the parts and types of `shape`.
class RowStore {
 public:
  RowStore(const Rows& shape, Index capacity);

  [[nodiscard]] Rows rows() const;  // all `capacity` of them
  // Where row `at` goes, for each of Rows::kArrays and for the labels.
  void* array(std::size_t part, Index at);
  std::int32_t* labels(Index at);
  void copy(const Rows& from, Index at);

 private:
  Rows shape_;
  std::array<Buffer<std::byte>, Rows::kArrays.size()> arrays_;
  Buffer<std::int32_t> labels_;
};

// A file of rows that is too large to hold.
class RowStream {
 public:
  virtual ~RowStream() = default;

  // The most that the readers of this stream may hold at once, in bytes.
  [[nodiscard]] virtual Index memory_budget() const = 0;
  // Rows are stored in blocks: a read is cheapest over one or more whole ones.
  [[nodiscard]] virtual Range block_around(Index row) const = 0;
  // Copies `range` into `store` from row `at` on. Any thread may call it.
  virtual void read(Range range, RowStore& store, Index at) const = 0;
};

struct Dataset {
  Schema schema;
  Rows rows;                                // for a stream: the count and shape, without data
  std::shared_ptr<const RowStore> storage;  // keeps `rows` alive, unless they are the caller's
  std::shared_ptr<const RowStream> stream;

  // Copies `range` into `store` from row `at` on, wherever the rows are.
  void read(Range range, RowStore& store, Index at) const;
  // Calls visit(rows, first row) over `range`, in order: once for rows in memory, and for a stream
  // in pieces that keep to its budget.
  void for_each_piece(Range range, const std::function<void(const Rows&, Index)>& visit) const;
};

}  // namespace mlp
