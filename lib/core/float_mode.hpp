#pragma once

#include <cstdint>

namespace mlp {

// For its lifetime this thread rounds to nearest, traps nothing and flushes denormals to zero: idle
// optimizer state turns denormal within a thousand steps, and would slow Adam fourfold.
class KernelFloatMode {
 public:
  KernelFloatMode() {
    if (!is_set()) write(kWanted);
  }
  KernelFloatMode(const KernelFloatMode&) = delete;
  KernelFloatMode& operator=(const KernelFloatMode&) = delete;
  ~KernelFloatMode() {
    if (!is_set()) write(previous_);
  }

 private:
  friend class CallFloatMode;

#if defined(__x86_64__)
  static constexpr std::uint64_t kWanted = 0x9fc0;  // MXCSR: flush to zero, all masks, DAZ
  static constexpr std::uint64_t kFlushing = 0x8040;
  static constexpr std::uint64_t kStatusFlags = 0x3f;
  static std::uint64_t read() { return __builtin_ia32_stmxcsr(); }
  static void write(std::uint64_t mode) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t kWanted = 1U << 24U;  // FPCR: flush to zero
  static constexpr std::uint64_t kFlushing = kWanted;
  static constexpr std::uint64_t kStatusFlags = 0;
  static std::uint64_t read() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
  static constexpr std::uint64_t kWanted = 0;
  static constexpr std::uint64_t kFlushing = kWanted;
  static constexpr std::uint64_t kStatusFlags = 0;
  static std::uint64_t read() { return 0; }
  static void write(std::uint64_t /*mode*/) {}
#endif

  [[nodiscard]] bool is_set() const { return (previous_ & ~kStatusFlags) == kWanted; }

  std::uint64_t previous_ = read();
};

// Lasts for one call of the C API. The thread rounds to nearest and traps nothing, so that looking
// at a NaN cannot end a host that has turned traps on. Most hosts' mode needs no change.
class CallFloatMode {
 public:
  CallFloatMode() {
    if (differs()) Mode::write(Mode::kWanted & ~Mode::kFlushing);
  }
  CallFloatMode(const CallFloatMode&) = delete;
  CallFloatMode& operator=(const CallFloatMode&) = delete;
  ~CallFloatMode() {
    if (differs()) Mode::write(host_);
  }

  // Runs a callback of the host's in the host's own mode.
  bool as_host(const auto& callback) const {
    if (differs()) Mode::write(host_);
    const bool result = callback();
    if (differs()) Mode::write(Mode::kWanted & ~Mode::kFlushing);
    return result;
  }

 private:
  using Mode = KernelFloatMode;

  [[nodiscard]] bool differs() const {
    return ((host_ ^ Mode::kWanted) & ~Mode::kStatusFlags & ~Mode::kFlushing) != 0;
  }

  std::uint64_t host_ = Mode::read();
};

}  // namespace mlp
