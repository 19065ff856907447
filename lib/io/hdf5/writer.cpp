#include "io/hdf5/writer.hpp"

#include <cstring>

#include "io/hdf5/fletcher32.hpp"
#include "io/limits.hpp"

namespace mlp::io {
namespace {

// Without times, equal contents give equal files.
Id creation_properties(hid_t kind) {
  Id properties(H5Pcreate(kind));
  check(H5Pset_obj_track_times(properties, false));
  // Attributes stay in the object's header, which is smaller and faster than a heap and its index.
  constexpr unsigned kMostInHeader = 256;
  if (kind != H5P_DATASET_CREATE) check(H5Pset_attr_phase_change(properties, kMostInHeader, 0));
  return properties;
}

// Fixed-length, because HDF5 checksums no variable-length data. `bytes` includes a terminator, for
// h5dump shows any other padding.
Id text_type(std::size_t bytes) {
  Id type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, bytes));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

}  // namespace

Index chunk_rows_for(Index rows, Index row_bytes) {
  // Large enough for a disk to read at full speed in random order, and small enough to be still in
  // the L2 cache for its checksum.
  constexpr Index kChunkBytes = Index{512} << 10U;
  if (rows == 0) return 1;
  // The last chunk is stored whole, so make them nearly equal.
  return ceil_div(rows, ceil_div(rows, std::max<Index>(1, kChunkBytes / row_bytes)));
}

ArrayWriter::ArrayWriter(const Driver& driver, hid_t group, const std::string& name, hid_t type,
                         const Shape& shape, Index chunk_rows)
    : driver_(driver),
      row_bytes_(
          saturated_product(std::span(shape).subspan(1), static_cast<Index>(H5Tget_size(type)))),
      chunk_rows_(chunk_rows > 0 ? chunk_rows : chunk_rows_for(shape.front(), row_bytes_)),
      rows_left_(shape.front()),
      corner_(shape.size()),
      chunk_(allocate_bytes(chunk_rows_ * row_bytes_ + Index{sizeof(Checksum)})) {
  const Id properties = creation_properties(H5P_DATASET_CREATE);
  check(H5Pset_dset_no_attrs_hint(properties, true));
  if (rows_left_ > 0) {
    std::vector<hsize_t> chunk(shape.begin(), shape.end());
    chunk.front() = chunk_rows_;
    check(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
    check(H5Pset_fletcher32(properties));
  }
  array_ = Id(H5Dcreate2(group, name.c_str(), type, make_space(shape), H5P_DEFAULT, properties,
                         H5P_DEFAULT));
}

void ArrayWriter::append(const void* rows, Index count, Index stride) {
  if (count > rows_left_) fail(MLP_ERROR_INTERNAL, "more rows were written than declared");
  if (stride == 0) stride = row_bytes_;
  for (Index done = 0; done < count;) {
    const Index run = stride == row_bytes_ ? std::min(count - done, chunk_rows_ - filled_rows_) : 1;
    std::memcpy(chunk_.get() + filled_rows_ * row_bytes_,
                static_cast<const std::byte*>(rows) + done * stride, run * row_bytes_);
    done += run;
    filled_rows_ += run;
    rows_left_ -= run;
    if (filled_rows_ == chunk_rows_ || rows_left_ == 0) write_chunk();
  }
}

void ArrayWriter::write_chunk() {
  const std::span data(chunk_.get(), chunk_rows_ * row_bytes_);
  std::fill(data.begin() + filled_rows_ * row_bytes_, data.end(), std::byte{});
  const Checksum checksum = fletcher32(data);
  std::copy(checksum.begin(), checksum.end(), data.data() + data.size());
  check(H5Dwrite_chunk(array_, H5P_DEFAULT, 0, corner_.data(), data.size() + checksum.size(),
                       data.data()));
  driver_.check_writes();
  corner_.front() += chunk_rows_;
  filled_rows_ = 0;
}

GroupWriter GroupWriter::group(const std::string& name) const {
  return {driver_, Id(H5Gcreate2(group_, name.c_str(), H5P_DEFAULT,
                                 creation_properties(H5P_GROUP_CREATE), H5P_DEFAULT))};
}

void GroupWriter::set_attribute(const std::string& name, hid_t type, const void* value) const {
  const Id attribute(
      H5Acreate2(group_, name.c_str(), type, make_space({}), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, value));
}

void GroupWriter::set(const std::string& name, std::int64_t value) const {
  set_attribute(name, native_type<std::int64_t>(), &value);
}

void GroupWriter::set(const std::string& name, double value) const {
  set_attribute(name, native_type<double>(), &value);
}

void GroupWriter::set(const std::string& name, std::string_view text) const {
  constexpr std::size_t kLongestAttribute = 2048;
  if (text.size() > kLongestAttribute) return write_texts(name, {&text, 1});
  set_attribute(name, text_type(text.size() + 1), std::string(text).c_str());
}

void GroupWriter::write_texts(const std::string& name,
                              std::span<const std::string_view> texts) const {
  if (texts.empty()) return;
  std::size_t width = 1;
  for (const std::string_view text : texts) width = std::max(width, text.size() + 1);
  if (width > kMaxTextListBytes / texts.size()) {
    fail(MLP_ERROR_LIMIT, "the ", texts.size(), " texts of '", name, "', at ", width,
         " bytes for the longest, are past the limit of ", kMaxTextListBytes, " bytes");
  }
  ArrayWriter writer = array(name, text_type(width), {std::ssize(texts)});
  std::string padded;
  for (const std::string_view text : texts) {
    padded.assign(text).resize(width);
    writer.append(padded.data(), 1);
  }
}

void write_hdf5(WritableStorage& storage, const std::function<void(const GroupWriter&)>& fill) {
  const Hdf5Lock lock;
  Driver driver(storage);
  const Id access = driver.access();
  // The oldest format that checksums all metadata, chunk indexes included.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  Id file(H5Fcreate("libmlp", H5F_ACC_TRUNC, creation_properties(H5P_FILE_CREATE), access));
  fill(GroupWriter(driver, Id(H5Gopen2(file, "/", H5P_DEFAULT))));
  const herr_t closed = H5Fclose(file.release());
  driver.check_writes();
  check(closed);
}

}  // namespace mlp::io
