#pragma once

#include <mlp/base.h>

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mlp {

// The one exception type. The C API turns it into a status and a message.
class Error : public std::runtime_error {
 public:
  Error(mlp_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  [[nodiscard]] mlp_status status() const { return status_; }

 private:
  mlp_status status_;
};

// The exception being handled as an Error. Call it inside a catch block.
Error current_error();

// Text that ignores the host's locale; a real number reads back exactly.
std::string to_text(double value);
std::string to_text(float value);
// Rounded to so many significant digits.
std::string to_text_with_digits(double value, int digits);
inline std::string_view to_text(std::string_view text) { return text; }
std::string to_text(std::integral auto value) { return std::to_string(value); }

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  ((text += to_text(parts)), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(mlp_status status, const Parts&... parts) {
  throw Error(status, concat(parts...));
}

}  // namespace mlp
