#pragma once

#include <fmt/format.h>

#include "client/fail.hpp"

namespace mlp::exchange {

using client::check;
using client::fail;
using client::make;

// Runs `work`, and puts `place` before the message of any error that it throws.
template <class Work>
auto in_context(std::string_view place, Work work) {
  try {
    return work();
  } catch (const client::Error& error) {
    fail(error.status(), "{}: {}", place, error.what());
  }
}

}  // namespace mlp::exchange
