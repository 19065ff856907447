// The C API as tests want it: owning handles, and checks that show the library's message.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "client/client.hpp"

namespace support {

using namespace mlp::client;

// Fails the test unless the call succeeded.
inline void ok(mlp_status status) { check(status); }

// For EXPECT_TRUE: the call gave `expected`, with `words` in its message.
inline testing::AssertionResult fails(mlp_status status, mlp_status expected,
                                      const std::string& words) {
  const std::string message = status == MLP_OK ? "" : mlp_last_error();
  if (status == expected && message.find(words) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << message;
}

}  // namespace support
