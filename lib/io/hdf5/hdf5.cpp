#include "io/hdf5/hdf5.hpp"

#include <pthread.h>

#include <cfenv>
#include <exception>
#include <limits>
#include <mutex>

#include "core/error.hpp"

namespace mlp::io {
namespace {

// What the host had set, from the outermost lock's start to its end.
class HostState {
 public:
  void put_aside() {
    // HDF5 raises exceptions as it starts and converts, which would kill a host that traps them.
    std::feholdexcept(&floating_point_);
    std::fesetenv(FE_DFL_ENV);
    errors_ = H5Eget_current_stack();
    H5Eauto_is_v2(H5E_DEFAULT, &modern_);
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (modern_ == 0) H5Eget_auto1(&old_handler_, &handler_data_);
#endif
    if (modern_ != 0) H5Eget_auto2(H5E_DEFAULT, &handler_, &handler_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }

  void restore() const {
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (modern_ == 0) H5Eset_auto1(old_handler_, handler_data_);
#endif
    if (modern_ != 0) H5Eset_auto2(H5E_DEFAULT, handler_, handler_data_);
    H5Eset_current_stack(errors_);
    std::fesetenv(&floating_point_);
  }

 private:
  std::fenv_t floating_point_{};
  hid_t errors_ = H5I_INVALID_HID;
  unsigned modern_ = 1;
  H5E_auto2_t handler_ = nullptr;
  herr_t (*old_handler_)(void*) = nullptr;
  void* handler_data_ = nullptr;
};

thread_local int lock_depth = 0;
// The mutex guards the rest.
std::mutex mutex;
HostState host_state;
std::exception_ptr deferred_error;

// A fork waits until no thread is inside HDF5, or the child would find it locked for ever.
[[maybe_unused]] const int fork_watch =
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });

void lock() {
  if (lock_depth++ > 0) return;
  mutex.lock();
  host_state.put_aside();
}

void unlock() {
  if (--lock_depth > 0) return;
  deferred_error = nullptr;
  host_state.restore();
  mutex.unlock();
}

}  // namespace

Hdf5Lock::Hdf5Lock() { lock(); }
Hdf5Lock::~Hdf5Lock() { unlock(); }
Hdf5Unlock::Hdf5Unlock() { unlock(); }
Hdf5Unlock::~Hdf5Unlock() { lock(); }

void defer_current_error() noexcept { deferred_error = std::current_exception(); }

void fail_with_hdf5_error() {
  if (deferred_error) std::rethrow_exception(std::exchange(deferred_error, nullptr));
  struct Cause {
    std::string text = "no reason given";
    hid_t code = H5I_INVALID_HID;
  } cause;
  const auto take_innermost = [](unsigned depth, const H5E_error2_t* error, void* data) {
    return in_callback([&] {
      if (depth == 0 && error->desc != nullptr)
        *static_cast<Cause*>(data) = {error->desc, error->min_num};
    });
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &cause);
  if (cause.code == H5E_TRUNCATED) fail(MLP_ERROR_FORMAT, "the file is truncated");
  if (cause.code == H5E_NOSPACE) fail(MLP_ERROR_MEMORY, "out of memory (HDF5: ", cause.text, ")");
  fail(MLP_ERROR_FORMAT, "the file is damaged or unreadable (HDF5: ", cause.text, ")");
}

Id::~Id() {
  if (id_ < 0) return;
  const Hdf5Lock locked;
  H5Idec_ref(id_);
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const Index extent : shape) text += concat(text.empty() ? "" : " x ", extent);
  return shape.empty() ? "scalar" : text;
}

Index saturated_product(std::span<const Index> extents, Index factor) {
  for (const Index extent : extents) {
    if (__builtin_mul_overflow(factor, extent, &factor)) factor = std::numeric_limits<Index>::max();
  }
  return factor;
}

Id make_space(const Shape& shape) {
  if (shape.empty()) return Id(H5Screate(H5S_SCALAR));
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  return Id(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

}  // namespace mlp::io
