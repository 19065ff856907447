// The ground rules for calling HDF5 inside someone else's program.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "data/array.hpp"

namespace mlp::io {

// Every HDF5 call is made while one of these lives; they nest. It keeps libmlp's other threads out,
// since many builds are not thread-safe, and silences HDF5. Afterwards the host has its error
// handler, error stack and floating-point environment back.
class Hdf5Lock {
 public:
  Hdf5Lock();
  Hdf5Lock(const Hdf5Lock&) = delete;
  Hdf5Lock& operator=(const Hdf5Lock&) = delete;
  ~Hdf5Lock();
};

// Lifts the calling thread's one lock for a while.
class Hdf5Unlock {
 public:
  Hdf5Unlock();
  Hdf5Unlock(const Hdf5Unlock&) = delete;
  Hdf5Unlock& operator=(const Hdf5Unlock&) = delete;
  ~Hdf5Unlock();
};

// For a catch block in a callback, which must not throw through HDF5: check() throws the exception
// instead, once HDF5 has returned its failure.
void defer_current_error() noexcept;

// Runs the body of such a callback, and returns what HDF5 expects of it.
template <class Body>
herr_t in_callback(Body&& body) noexcept {
  try {
    body();
    return 0;
  } catch (...) {
    defer_current_error();
    return -1;
  }
}

[[noreturn]] void fail_with_hdf5_error();

template <class Result>
Result check(Result result) {
  if (static_cast<std::int64_t>(result) < 0) fail_with_hdf5_error();
  return result;
}

// Owns what an HDF5 call returned, and throws if that call failed.
class Id {
 public:
  Id() = default;
  explicit Id(hid_t id) : id_(check(id)) {}
  Id(Id&& other) noexcept : id_(other.release()) {}
  Id& operator=(Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Id();

  // NOLINTNEXTLINE(google-explicit-constructor): it stands for the identifier
  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, std::uint8_t>) return H5T_NATIVE_UINT8;
  if constexpr (std::is_same_v<T, char16_t>) return H5T_NATIVE_UINT16;
  if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
}
inline hid_t native_type(mlp_type type) {
  return with_type(type, []<class T>(T) { return native_type<T>(); });
}

// No extents means a single value.
using Shape = std::vector<Index>;

// "3 x 4"
std::string shape_text(const Shape& shape);
// The product of `factor` and the extents, or the largest Index if that overflows.
Index saturated_product(std::span<const Index> extents, Index factor = 1);
Id make_space(const Shape& shape);

}  // namespace mlp::io
