// A model as one file of C or Fortran that needs nothing else. Failures throw client::Error.
#pragma once

#include <string>

#include "client/client.hpp"

namespace mlp::exchange {

enum class Language { c, fortran };

struct SourceFile {
  std::string text;
  std::string name;  // that the procedures' names start with
};

// `name` is made an identifier. With `offload`, the procedures are marked for OpenMP and OpenACC.
SourceFile write_source(const mlp_model* model, Language language, std::string_view name,
                        bool offload);

}  // namespace mlp::exchange
