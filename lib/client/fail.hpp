#pragma once

#include <fmt/core.h>

#include "client/client.hpp"

namespace mlp::client {

// For the tool, MLP_ERROR_ARGUMENT is what a flag would settle; other statuses blame the data.
template <class... Values>
[[noreturn, gnu::cold]] void fail(mlp_status status, fmt::format_string<Values...> format,
                                  Values&&... values) {
  throw Error(status, fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace mlp::client
