#include <array>
#include <cstring>

#include "capi/handles.hpp"

namespace {

// A plain array, so that reporting "out of memory" needs none.
thread_local std::array<char, 4096> last_message{};

}  // namespace

mlp_status mlp::capi::record_current_error() noexcept {
  try {
    const Error error = current_error();
    return mlp_set_error(error.status(), error.what());
  } catch (...) {
    return mlp_set_error(MLP_ERROR_MEMORY, "out of memory");
  }
}

const char* mlp_last_error() { return last_message.data(); }

mlp_status mlp_set_error(mlp_status status, const char* message) {
  const char* text = message == nullptr ? "" : message;
  const std::size_t length = strnlen(text, last_message.size() - 1);
  std::memmove(last_message.data(), text, length);
  last_message[length] = '\0';
  return status;
}
