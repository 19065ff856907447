// Makes and alters HDF5 files with HDF5's own calls, as another program would.
#pragma once

#include <hdf5.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace support {

using Extents = std::vector<hsize_t>;

class Editor {
 public:
  // Opens `path`, or creates it with `creation` properties.
  explicit Editor(const std::string& path, hid_t creation = H5I_INVALID_HID)
      : file_(keep(creation < 0 ? H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                                : H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT))) {}
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  ~Editor() {
    for (; !ids_.empty(); ids_.pop_back()) H5Idec_ref(ids_.back());
  }

  [[nodiscard]] hid_t file() const { return file_; }

  // Closes `id` with the file.
  hid_t keep(hid_t id) {
    if (id < 0) throw std::runtime_error("an HDF5 call of the test failed");
    return ids_.emplace_back(id);
  }
  hid_t space(const Extents& shape) {
    return keep(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  }
  hid_t properties() { return keep(H5Pcreate(H5P_DATASET_CREATE)); }
  hid_t chunked(const Extents& chunk) {
    const hid_t made = properties();
    H5Pset_chunk(made, static_cast<int>(chunk.size()), chunk.data());
    return made;
  }
  hid_t text_type(std::size_t bytes, H5T_str_t padding = H5T_STR_NULLPAD) {
    const hid_t type = keep(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, bytes);
    H5Tset_strpad(type, padding);
    return type;
  }

  void remove(const std::string& name) const {
    H5E_BEGIN_TRY { H5Ldelete(file_, name.c_str(), H5P_DEFAULT); }
    H5E_END_TRY
  }
  void remove(const std::string& object, const std::string& attribute) const {
      H5E_BEGIN_TRY{H5Adelete_by_name(file_, object.c_str(), attribute.c_str(), H5P_DEFAULT);
} H5E_END_TRY
}  // namespace support

// Each of these replaces what had its name. Null `values` leaves the array unwritten.
hid_t raw(const std::string& name, hid_t type, const Extents& shape, const void* values,
          hid_t creation = H5P_DEFAULT, hid_t memory_type = H5I_INVALID_HID) {
  remove(name);
  const hid_t links = keep(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  const hid_t made =
      keep(H5Dcreate2(file_, name.c_str(), type, space(shape), links, creation, H5P_DEFAULT));
  if (values != nullptr) {
    H5Dwrite(made, memory_type < 0 ? type : memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  }
  return made;
}
hid_t array(const std::string& name, hid_t type, const Extents& shape,
            const std::vector<double>& values, hid_t creation = H5P_DEFAULT) {
  return raw(name, type, shape, values.empty() ? nullptr : values.data(), creation,
             H5T_NATIVE_DOUBLE);
}
// Of variable length, as h5py writes them.
void texts(const std::string& name, const std::vector<const char*>& values) {
  raw(name, text_type(H5T_VARIABLE), {values.size()}, values.data());
}
void set(const std::string& object, const std::string& name, hid_t type,
         const std::vector<double>& values) {
  attribute(object, name, type, {values.size()}, H5T_NATIVE_DOUBLE, values.data());
}
void set(const std::string& object, const std::string& name, const char* text) {
  attribute(object, name, text_type(H5T_VARIABLE), {}, text_type(H5T_VARIABLE), &text);
}
void link(const std::string& name, const std::string& other_file, const std::string& target) const {
  remove(name);
  H5Lcreate_external(other_file.c_str(), target.c_str(), file_, name.c_str(), H5P_DEFAULT,
                     H5P_DEFAULT);
}

std::vector<double> read(const std::string& name) {
  const hid_t found = keep(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  std::vector<double> values(H5Sget_simple_extent_npoints(keep(H5Dget_space(found))));
  if (H5Dread(found, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0) {
    throw std::runtime_error("HDF5 cannot read " + name);
  }
  return values;
}

private:
void attribute(const std::string& object, const std::string& name, hid_t type, const Extents& shape,
               hid_t memory_type, const void* values) {
  remove(object, name);
  const hid_t owner = keep(H5Oopen(file_, object.c_str(), H5P_DEFAULT));
  const hid_t made = H5Acreate2(owner, name.c_str(), type, space(shape), H5P_DEFAULT, H5P_DEFAULT);
  H5Awrite(made, memory_type, values);
  H5Aclose(made);
}

std::vector<hid_t> ids_;
hid_t file_;
}
;

}  // namespace support
