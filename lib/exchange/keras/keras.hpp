// Networks from Keras's two formats. Failures throw client::Error.
#pragma once

#include <filesystem>

#include "exchange/network.hpp"

namespace mlp::exchange {

// Each leaves the task empty where the file does not say, and may leave it as "classification".
Network read_keras_h5(const std::filesystem::path& path);
Network read_keras_zip(const std::filesystem::path& path);

}  // namespace mlp::exchange
