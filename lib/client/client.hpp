// The C API for C++ code outside libmlp: owning handles, and statuses as exceptions.
#pragma once

#include <mlp/mlp.h>

#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace mlp::client {

class Error : public std::runtime_error {
 public:
  Error(mlp_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  [[nodiscard]] mlp_status status() const { return status_; }

 private:
  mlp_status status_;
};

// Throws unless `status` is MLP_OK or `allowed`. Returns whether it was MLP_OK.
inline bool check(mlp_status status, mlp_status allowed = MLP_OK) {
  if (status != MLP_OK && status != allowed) throw Error(status, mlp_last_error());
  return status == MLP_OK;
}

template <auto kFree>
struct Deleter {
  void operator()(auto* handle) const { kFree(handle); }
};
template <class Handle, void (*kFree)(Handle*)>
using Owner = std::unique_ptr<Handle, Deleter<kFree>>;
using Archive = Owner<mlp_archive, mlp_archive_free>;
using Array = Owner<mlp_array, mlp_array_free>;
using Dataset = Owner<mlp_dataset, mlp_dataset_free>;
using Graph = Owner<mlp_graph, mlp_graph_free>;
using Metrics = Owner<mlp_metrics, mlp_metrics_free>;
using Model = Owner<mlp_model, mlp_model_free>;
using Options = Owner<mlp_options, mlp_options_free>;
using Output = Owner<mlp_output, mlp_output_free>;
using Schema = Owner<mlp_schema, mlp_schema_free>;
using Trainer = Owner<mlp_trainer, mlp_trainer_free>;

// make<Model>(mlp_model_load, path) calls a function whose last argument receives a handle.
template <class Result, class Function, class... Arguments>
Result make(Function function, const Arguments&... arguments) {
  typename Result::pointer handle = nullptr;
  check(function(arguments..., &handle));
  return Result(handle);
}

using Settings = std::map<std::string, std::string>;

inline Options options(const Settings& settings) {
  auto made = make<Options>(mlp_options_create);
  for (const auto& [name, value] : settings) {
    check(mlp_options_set(made.get(), name.c_str(), value.c_str()));
  }
  return made;
}

}  // namespace mlp::client
