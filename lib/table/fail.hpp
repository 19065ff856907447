#pragma once

#include "client/fail.hpp"

namespace mlp::table {

using client::fail;

}  // namespace mlp::table
