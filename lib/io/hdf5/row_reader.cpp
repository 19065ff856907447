#include "io/hdf5/row_reader.hpp"

#include <bit>
#include <cstring>

#include "io/hdf5/fletcher32.hpp"
#include "io/hdf5/writer.hpp"

namespace mlp::io {
namespace {

bool has_checksum_only(hid_t creation) {
  return H5Pget_nfilters(creation) == 1 &&
         H5Pget_filter2(creation, 0, nullptr, nullptr, nullptr, 0, nullptr, nullptr) ==
             H5Z_FILTER_FLETCHER32;
}

}  // namespace

RowReader::RowReader(Values array, hid_t memory_type, Range wanted)
    : place_(array.place()),
      memory_type_(memory_type),
      row_bytes_(saturated_product(std::span(array.shape()).subspan(1),
                                   static_cast<Index>(H5Tget_size(memory_type)))),
      block_rows_(chunk_rows_for(array.shape().front(), std::max<Index>(1, row_bytes_))),
      storage_(array.node().file()->storage) {
  if (wanted.empty() || at_place(place_, [&] { return locate_blocks(array, wanted); })) {
    checksums_ = std::vector<std::atomic<Index>>(addresses_.size());
  } else {
    indirect_.emplace(std::move(array));
  }
}

void RowReader::check_untouched() const {
  if (storage_->was_touched()) fail(MLP_ERROR_FILE, "the file was changed while it was being read");
}

bool RowReader::locate_blocks(const Values& array, Range wanted) {
  const hid_t creation = array.creation_properties();
  if (H5Pget_layout(creation) != H5D_CHUNKED) return false;
  const Shape& shape = array.shape();
  std::vector<hsize_t> chunk(shape.size());
  check(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
  block_rows_ = std::max<Index>(1, static_cast<Index>(chunk.front()));

  const InputFile& file = *array.node().file();
  if (!file.driver || !has_checksum_only(creation) || H5Tequal(array.type(), memory_type_) <= 0 ||
      !std::equal(shape.begin() + 1, shape.end(), chunk.begin() + 1, std::equal_to<hsize_t>()) ||
      block_rows_ > file.storage->size() / row_bytes_) {
    return false;
  }
  const Index stored_bytes = block_rows_ * row_bytes_ + Index{sizeof(Checksum)};
  const Bytes untouched = allocate_bytes(stored_bytes);
  std::vector<hsize_t> corner(shape.size());
  first_block_ = wanted.begin / block_rows_;
  for (Index row = first_block_ * block_rows_; row < wanted.end; row += block_rows_) {
    corner.front() = row;
    const std::optional<Index> address = file.driver->locate_chunk(
        array.node().id(), corner.data(), std::span(untouched.get(), stored_bytes));
    if (!address) return false;
    addresses_.push_back(*address);
  }
  return true;
}

void RowReader::read_block(Index block, std::byte* to) const {
  const Index address = addresses_[block - first_block_];
  const std::span data(to, block_rows_ * row_bytes_);
  Checksum stored{};
  storage_->read(address, data);
  storage_->read(address + std::ssize(data), stored);
  const bool is_whole = stored == fletcher32(data);
  const Index checksum = Index{std::bit_cast<std::uint32_t>(stored)} + 1;
  std::atomic<Index>& earlier = checksums_[block - first_block_];
  if (is_whole && earlier == checksum) return;
  check_untouched();
  if (!is_whole || earlier != 0) {
    fail(MLP_ERROR_FORMAT, "the file is damaged: the block from row ", block * block_rows_,
         " on fails its checksum");
  }
  earlier = checksum;
}

void RowReader::read(Range rows, void* to) const {
  if (rows.empty()) return;
  if (indirect_) {
    const Hdf5Lock lock;
    indirect_->read_rows(rows, memory_type_, to);
    return check_untouched();
  }
  at_place(place_, [&] {
    Bytes partial;
    for (Index block = rows.begin / block_rows_; block * block_rows_ < rows.end; ++block) {
      const Index start = block * block_rows_;
      const Range part{std::max(start, rows.begin), std::min(start + block_rows_, rows.end)};
      std::byte* const destination =
          static_cast<std::byte*>(to) + (part.begin - rows.begin) * row_bytes_;
      if (part.size() == block_rows_) {
        read_block(block, destination);
        continue;
      }
      if (!partial) partial = allocate_bytes(block_rows_ * row_bytes_);
      read_block(block, partial.get());
      std::memcpy(destination, partial.get() + (part.begin - start) * row_bytes_,
                  part.size() * row_bytes_);
    }
  });
}

}  // namespace mlp::io
