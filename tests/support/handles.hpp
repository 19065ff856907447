// The C API as tests want it: owning handles, and checks that show the library's message.
#pragma once

#include <gtest/gtest.h>
#include <mlp/mlp.h>

#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace support {

// Fails the test unless the call succeeded.
inline void ok(mlp_status status) {
  if (status != MLP_OK) throw std::runtime_error(mlp_last_error());
}

// For EXPECT_TRUE: the call gave `expected`, with `words` in its message.
inline testing::AssertionResult fails(mlp_status status, mlp_status expected,
                                      const std::string& words) {
  const std::string message = status == MLP_OK ? "" : mlp_last_error();
  if (status == expected && message.find(words) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << message;
}

template <auto kFree>
struct Deleter {
  void operator()(auto* handle) const { kFree(handle); }
};
template <class Handle, void (*kFree)(Handle*)>
using Owner = std::unique_ptr<Handle, Deleter<kFree>>;
using Options = Owner<mlp_options, mlp_options_free>;
using Schema = Owner<mlp_schema, mlp_schema_free>;
using Dataset = Owner<mlp_dataset, mlp_dataset_free>;
using Model = Owner<mlp_model, mlp_model_free>;
using Trainer = Owner<mlp_trainer, mlp_trainer_free>;
using Metrics = Owner<mlp_metrics, mlp_metrics_free>;

// make<Model>(mlp_model_load, path) calls a function whose last argument receives a handle.
template <class Result, class Function, class... Arguments>
Result make(Function function, const Arguments&... arguments) {
  typename Result::pointer handle = nullptr;
  ok(function(arguments..., &handle));
  return Result(handle);
}

using Settings = std::map<std::string, std::string>;

inline Options options(const Settings& settings) {
  auto made = make<Options>(mlp_options_create);
  for (const auto& [name, value] : settings)
    ok(mlp_options_set(made.get(), name.c_str(), value.c_str()));
  return made;
}

}  // namespace support
