#include "io/hdf5/driver.hpp"

#include <limits>

#include "io/hdf5/object_header.hpp"

namespace mlp::io {

struct Driver::Callbacks {
  struct File : H5FD_t {
    Driver* driver;
    haddr_t allocated;
  };

  static Driver& driver_of(const H5FD_t* file) { return *static_cast<const File*>(file)->driver; }

  static H5FD_t* open(const char* /*name*/, unsigned /*flags*/, hid_t access, haddr_t /*limit*/) {
    return new (std::nothrow) File{{}, *static_cast<Driver* const*>(H5Pget_driver_info(access)), 0};
  }

  static herr_t close(H5FD_t* file) {
    delete static_cast<File*>(file);
    return 0;
  }

  static haddr_t get_allocated(const H5FD_t* file, H5FD_mem_t /*kind*/) {
    return static_cast<const File*>(file)->allocated;
  }

  static herr_t set_allocated(H5FD_t* file, H5FD_mem_t /*kind*/, haddr_t end) {
    static_cast<File*>(file)->allocated = end;
    return 0;
  }

  static haddr_t get_size(const H5FD_t* file, H5FD_mem_t /*kind*/) {
    haddr_t size = HADDR_UNDEF;
    in_callback([&] { size = driver_of(file).storage_.size(); });
    return size;
  }

  static herr_t read(H5FD_t* file, H5FD_mem_t kind, hid_t /*transfer*/, haddr_t address,
                     std::size_t size, void* to) {
    Driver& driver = driver_of(file);
    const auto offset = static_cast<Index>(address);
    if (to == driver.probe_) {
      driver.probed_address_ = offset;
      return 0;
    }
    return in_callback([&] {
      // HDF5 reads ahead, and expects zeros past the end.
      const std::span bytes(static_cast<std::byte*>(to), size);
      const Index present =
          offset < 0 ? 0 : std::clamp<Index>(driver.storage_.size() - offset, 0, std::ssize(bytes));
      if (present > 0) driver.storage_.read(offset, bytes.first(present));
      std::fill(bytes.begin() + present, bytes.end(), std::byte{});
      if (kind == H5FD_MEM_OHDR) {
        check_object_header(driver.storage_, static_cast<Index>(file->base_addr), offset, bytes);
      }
    });
  }

  static herr_t change(H5FD_t* file, const auto& action) {
    Driver& driver = driver_of(file);
    try {
      if (driver.writable_ != nullptr && !driver.write_error_) action(*driver.writable_);
    } catch (...) {
      driver.write_error_ = std::current_exception();
    }
    return 0;
  }

  static herr_t write(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t address,
                      std::size_t size, const void* from) {
    return change(file, [&](WritableStorage& storage) {
      storage.write(static_cast<Index>(address), {static_cast<const std::byte*>(from), size});
    });
  }

  static herr_t truncate(H5FD_t* file, hid_t /*transfer*/, hbool_t /*closing*/) {
    return change(file, [&](WritableStorage& storage) {
      storage.resize(static_cast<Index>(static_cast<File*>(file)->allocated));
    });
  }

  static hid_t register_class() {
    H5FD_class_t table{};
#ifdef H5FD_CLASS_VERSION
    table.version = H5FD_CLASS_VERSION;
    table.value = 511;  // from 256 to 511 a driver needs no number from The HDF Group
#endif
    table.name = "libmlp";
    table.maxaddr = std::numeric_limits<Index>::max();
    table.fc_degree = H5F_CLOSE_WEAK;
    table.fapl_size = sizeof(void*);
    table.open = open;
    table.close = close;
    table.get_eoa = get_allocated;
    table.set_eoa = set_allocated;
    table.get_eof = get_size;
    table.read = read;
    table.write = write;
    table.truncate = truncate;
    return check(H5FDregister(&table));
  }
};

// Registered anew each time, because the host may have called H5close in between.
Driver::Driver(const Storage& storage)
    : storage_(storage), class_id_(Callbacks::register_class()) {}

Driver::Driver(WritableStorage& storage) : Driver(std::as_const(storage)) { writable_ = &storage; }

Driver::~Driver() {
  const Hdf5Lock lock;
  H5FDunregister(class_id_);
}

Id Driver::access() {
  Id properties(H5Pcreate(H5P_FILE_ACCESS));
  const Driver* const self = this;
  check(H5Pset_driver(properties, class_id_, &self));
  return properties;
}

void Driver::check_writes() const {
  if (write_error_) std::rethrow_exception(write_error_);
}

std::optional<Index> Driver::locate_chunk(hid_t array, const hsize_t* corner,
                                          std::span<std::byte> bytes) {
  hsize_t stored = 0;
  if (H5Dget_chunk_storage_size(array, corner, &stored) < 0 || stored != bytes.size()) return {};
  probe_ = bytes.data();
  probed_address_.reset();
  std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t size = bytes.size();
  const herr_t result =
      H5Dread_chunk2(array, H5P_DEFAULT, corner, &skipped_filters, bytes.data(), &size);
#else
  const herr_t result = H5Dread_chunk(array, H5P_DEFAULT, corner, &skipped_filters, bytes.data());
#endif
  probe_ = nullptr;
  check(result);
  return probed_address_;
}

}  // namespace mlp::io
