#pragma once

#include <fmt/core.h>

#include "client/client.hpp"

namespace mlp::table {

// MLP_ERROR_ARGUMENT is for what a flag would settle; the other statuses blame the data.
template <class... Values>
[[noreturn, gnu::cold]] void fail(mlp_status status, fmt::format_string<Values...> format,
                                  Values&&... values) {
  throw client::Error(status, fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace mlp::table
