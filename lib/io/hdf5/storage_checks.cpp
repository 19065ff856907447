#include "io/hdf5/storage_checks.hpp"

#include <array>
#include <climits>
#include <filesystem>

#include "io/hdf5/values.hpp"
#include "io/limits.hpp"

namespace mlp::io {
namespace {

namespace fs = std::filesystem;

// The text that get(buffer, size) writes.
std::string text_from(const auto& get) {
  std::array<char, PATH_MAX> text{};
  check(get(text.data(), text.size() - 1));
  return text.data();
}

std::string virtual_file(hid_t creation, std::size_t index) {
  return text_from([&](char* to, std::size_t size) {
    return H5Pget_virtual_filename(creation, index, to, size);
  });
}

std::size_t virtual_count(hid_t creation) {
  std::size_t count = 0;
  check(H5Pget_virtual_count(creation, &count));
  return count;
}

struct Segment {
  std::string file;
  off_t offset = 0;
  hsize_t bytes = 0;
};

Segment external_segment(hid_t creation, int index) {
  Segment segment;
  segment.file = text_from([&](char* to, std::size_t size) {
    return H5Pget_external(creation, index, size, to, &segment.offset, &segment.bytes);
  });
  return segment;
}

fs::path file_of(hid_t array) {
  return text_from([&](char* to, std::size_t size) { return H5Fget_name(array, to, size); });
}

void check_segments(hid_t array, hid_t creation, Index bytes) {
  for (int index = 0; index < H5Pget_external_count(creation) && bytes > 0; ++index) {
    const Segment segment = external_segment(creation, index);
    const auto needed = static_cast<Index>(std::min<hsize_t>(segment.bytes, bytes));
    const std::string path = file_of(array).parent_path() / segment.file;
    at_place(path, [&] {
      if (FileStorage::open(path)->size() - needed < segment.offset) {
        fail(MLP_ERROR_FORMAT, "the file is truncated");
      }
    });
    bytes -= needed;
  }
}

// Where HDF5 looks for a virtual array's source, in its order.
std::string source_path(const fs::path& home, fs::path name) {
  std::error_code ignored;
  if (name == ".") return home;
  if (name.is_absolute() && fs::exists(name, ignored)) return name;
  if (name.is_absolute()) name = name.filename();
  const fs::path beside = home.parent_path() / name;
  return fs::exists(beside, ignored) || !fs::exists(name, ignored) ? beside : name;
}

// Returns whether the sources cover the whole array.
bool check_sources(hid_t array, hid_t creation, const Shape& shape) {
  constexpr int kDeepest = 8;
  thread_local int depth = 0;
  struct Descent {
    Descent() { ++depth; }
    ~Descent() { --depth; }
  } const descent;
  if (depth > kDeepest) fail(MLP_ERROR_LIMIT, "virtual arrays nest past the limit of ", kDeepest);

  Index covered = 0;
  for (std::size_t index = 0; index < virtual_count(creation); ++index) {
    const std::string path = source_path(file_of(array), virtual_file(creation, index));
    const std::string name = text_from([&](char* to, std::size_t size) {
      return H5Pget_virtual_dsetname(creation, index, to, size);
    });
    const hssize_t mapped = H5Sget_select_npoints(Id(H5Pget_virtual_vspace(creation, index)));
    // An unlimited mapping reaches as far as the sources that exist.
    covered = mapped < 0 ? saturated_product(shape) : covered + mapped;
    if (concat(path, name).find("%b") != std::string::npos) continue;
    at_place(path, [&] {
      const Values source(Node::open_with_external(path).at(name));
      source.check_present();
      if (source.size() < mapped) fail(MLP_ERROR_FORMAT, name, " is smaller than its mapping");
    });
  }
  return covered >= saturated_product(shape);
}

void check_filters(hid_t creation) {
  for (int index = 0; index < check(H5Pget_nfilters(creation)); ++index) {
    H5Z_filter_t filter = 0;
    const std::string name = text_from([&](char* to, std::size_t size) {
      constexpr std::size_t kLongest = 64;
      return filter = H5Pget_filter2(creation, index, nullptr, nullptr, nullptr,
                                     std::min(size, kLongest), to, nullptr);
    });
    if (H5Zfilter_avail(filter) <= 0) {
      fail(MLP_ERROR_FORMAT, "it is compressed with the filter ", filter, " '", name,
           "', which HDF5 lacks here; set HDF5_PLUGIN_PATH to its plugin, or save with gzip");
    }
  }
}

bool has_all_chunks(hid_t array, hid_t creation, const Shape& shape) {
  std::vector<hsize_t> chunk(shape.size());
  check(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
  Index expected = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    expected *= ceil_div(shape[axis], std::max<Index>(1, static_cast<Index>(chunk[axis])));
  }
  hsize_t stored = 0;
  check(H5Dget_num_chunks(array, Id(H5Dget_space(array)), &stored));
  return static_cast<Index>(stored) >= expected;
}

}  // namespace

void refuse_external_data(hid_t creation) {
  if (check(H5Pget_external_count(creation)) > 0) {
    fail_external("is stored in", external_segment(creation, 0).file);
  }
  if (check(H5Pget_layout(creation)) == H5D_VIRTUAL) {
    fail_external("is a virtual array over",
                  virtual_count(creation) > 0 ? virtual_file(creation, 0) : "");
  }
}

void check_array_present(hid_t array, hid_t creation, const Shape& shape, Index bytes) {
  if (H5Pget_external_count(creation) > 0) return check_segments(array, creation, bytes);
  const H5D_layout_t layout = H5Pget_layout(creation);
  bool whole = false;
  if (layout == H5D_VIRTUAL) {
    whole = check_sources(array, creation, shape);
  } else {
    hsize_t file_bytes = 0;
    check(H5Fget_filesize(Id(H5Iget_file_id(array)), &file_bytes));
    check_declared_bytes(bytes, static_cast<Index>(file_bytes));
    check_filters(creation);
    whole = layout == H5D_CHUNKED ? has_all_chunks(array, creation, shape)
                                  : H5Dget_storage_size(array) >= static_cast<hsize_t>(bytes);
  }
  if (whole) return;
  H5D_fill_value_t fill{};
  H5D_fill_time_t when{};
  check(H5Pfill_value_defined(creation, &fill));
  check(H5Pget_fill_time(creation, &when));
  if (fill != H5D_FILL_VALUE_USER_DEFINED || when == H5D_FILL_TIME_NEVER) {
    fail(MLP_ERROR_FORMAT, "some or all of its values were never written");
  }
}

}  // namespace mlp::io
