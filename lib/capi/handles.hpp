// What the opaque handles are, and how an exception becomes a status.
#pragma once

#include <mlp/mlp.h>

#include <memory>
#include <type_traits>

#include "core/error.hpp"
#include "core/float_mode.hpp"
#include "data/source.hpp"
#include "model/model.hpp"
#include "model/options.hpp"

struct mlp_options : mlp::Options {};
struct mlp_dataset : mlp::Dataset {
  explicit mlp_dataset(mlp::Dataset dataset) : Dataset(std::move(dataset)) {}
};
struct mlp_model : mlp::Model {
  explicit mlp_model(mlp::Model model) : Model(std::move(model)) {}
};

namespace mlp::capi {

// mlp_graph and mlp_schema stay incomplete, because a handle may point at a member of another.
inline const Graph* unwrap(const mlp_graph* handle) {
  return reinterpret_cast<const Graph*>(handle);
}
inline Graph* unwrap(mlp_graph* handle) { return reinterpret_cast<Graph*>(handle); }
inline const Schema* unwrap(const mlp_schema* handle) {
  return reinterpret_cast<const Schema*>(handle);
}
inline Schema* unwrap(mlp_schema* handle) { return reinterpret_cast<Schema*>(handle); }
inline const mlp_schema* wrap(const Schema* schema) {
  return reinterpret_cast<const mlp_schema*>(schema);
}

// Keeps the message of the exception being handled for mlp_last_error(), and returns its status.
mlp_status record_current_error() noexcept;

// Runs the body of a call that returns a status. The body returns one too, or nothing.
template <class Body>
[[gnu::always_inline]] inline mlp_status guarded(Body&& body) noexcept {
  const CallFloatMode float_mode;
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return MLP_OK;
    } else {
      return body();
    }
  } catch (...) {
    return record_current_error();
  }
}

// Runs the body of a plain accessor, which gives -1 or null if it throws.
template <class Body>
auto accessor(Body&& body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (...) {
    record_current_error();
    if constexpr (std::is_pointer_v<decltype(body())>) {
      return nullptr;
    } else {
      return -1;
    }
  }
}

template <class T>
T* non_null(T* pointer, const char* name) {
  if (pointer == nullptr) fail(MLP_ERROR_ARGUMENT, name, " is a null pointer");
  return pointer;
}

template <class T>
T& deref(T* pointer, const char* name) {
  return *non_null(pointer, name);
}

inline std::string checked_path(const char* path) {
  if (*non_null(path, "path") == '\0') fail(MLP_ERROR_ARGUMENT, "the path is empty");
  return path;
}

// Runs a call that makes a handle: `*handle` is what `make` returns, or null on failure.
template <class Handle, class Make>
mlp_status create(Handle** handle, Make&& make) noexcept {
  return guarded([&] {
    deref(handle, "the address for the new handle") = nullptr;
    *handle = std::make_unique<Handle>(make()).release();
  });
}

// Element `index` of a list; `name` says what it lists.
template <class List>
auto& item(List& list, Index index, const char* name) {
  if (index < 0 || index >= std::ssize(list)) {
    fail(MLP_ERROR_ARGUMENT, "there is no ", name, " ", index, ": there are ", list.size());
  }
  return list[index];
}

inline void check_count(Index given, Index expected, const char* name) {
  if (given != expected) {
    fail(MLP_ERROR_ARGUMENT, "the call gives ", given, " ", name, ", but the model has ", expected);
  }
}

inline void check_size(Index size, Index lowest, Index limit, const char* name) {
  if (size < lowest) fail(MLP_ERROR_ARGUMENT, name, " must be at least ", lowest, ", not ", size);
  if (size > limit) fail(MLP_ERROR_LIMIT, name, " is ", size, ", past the limit of ", limit);
}

// The caller's array, once its pointer, type and sizes are known to be sound.
template <class Void>
[[gnu::always_inline]] inline BasicArray<Void> checked_array(mlp_type type, Index rows, Void* data,
                                                             Index columns, Index stride,
                                                             const char* name) {
  if (type != MLP_UINT8 && type != MLP_FLOAT32 && type != MLP_FLOAT64) {
    fail(MLP_ERROR_ARGUMENT, "the type of ", name, " is ", Index{type}, ", not an mlp_type");
  }
  check_size(columns, 1, MLP_MAX_WIDTH, "the number of columns");
  // With at most 2^31 rows, this keeps every byte offset within 63 bits.
  check_size(stride, columns, Index{1} << 28U, "the stride");
  return {rows > 0 ? non_null(data, name) : data, type, columns, stride};
}

inline Range checked_range(const Dataset& dataset, Index first, Index rows) {
  if (first < 0 || rows < 0 || rows > dataset.rows.count - first) {
    fail(MLP_ERROR_ARGUMENT, "the dataset's ", dataset.rows.count, " rows do not include ", rows,
         " from row ", first, " on");
  }
  return {first, first + rows};
}

inline const Network& network_of(const mlp_model* model) { return deref(model, "model").network; }

inline const Node& node_of_kind(const Graph& graph, Index index, mlp_node_kind kind) {
  const Node& node = item(graph.nodes(), index, "node");
  if (node.kind != kind)
    fail(MLP_ERROR_ARGUMENT, "node ", index, " is of the kind ", name_of(node.kind), ", not ",
         name_of(kind));
  return node;
}

inline void copy_out(std::span<const double> values, double* to, const char* name) {
  if (!values.empty()) std::copy(values.begin(), values.end(), non_null(to, name));
}

inline const Options& or_none(const mlp_options* options) {
  static const Options none;
  return options == nullptr ? none : *options;
}

}  // namespace mlp::capi
