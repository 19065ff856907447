// The arrays and the status of a prediction.
#pragma once

#include "capi/handles.hpp"
#include "engine/engine.hpp"

namespace mlp::capi {

template <class T>
constexpr mlp_type kType = std::is_same_v<T, float> ? MLP_FLOAT32 : MLP_FLOAT64;

mlp_status report_nan_rows(Index nan_rows, Index rows);
inline mlp_status status_for(Index nan_rows, Index rows) {
  return nan_rows == 0 ? MLP_OK : report_nan_rows(nan_rows, rows);
}

[[gnu::always_inline]] inline ArrayView input_array(const mlp_model* model, Index rows,
                                                    mlp_type type, const void* x, Index inputs,
                                                    Index stride) {
  check_count(inputs, network_of(model).inputs(), "inputs");
  check_size(rows, 0, MLP_MAX_ROWS, "the number of rows");
  return checked_array(type, rows, x, inputs, stride, "x");
}

// Without padding; absent if `data` is null.
template <class T>
MutableArray result_array(T* data, Index columns) {
  return {data, kType<T>, columns, columns};
}

inline Index checked_threads(int threads) {
  check_size(threads, 0, MLP_MAX_THREADS, "the number of threads");
  return threads;
}

inline engine::Execution execution_for(const Model& model, int threads) {
  return {checked_threads(threads), model.settings().engine};
}

// Where an array's rows lie in memory.
struct Footprint {
  template <class Void>
  Footprint(const BasicArray<Void>& array, const char* array_name)
      : begin(reinterpret_cast<std::intptr_t>(array.data)),
        width(array.data == nullptr ? 0 : array.row_bytes()),
        stride(array.stride * element_bytes(array.type)),
        name(array_name) {}

  std::intptr_t begin;
  Index width, stride;
  const char* name;
};

// Each row is read before its results are written, so a result may overlap the same row of an
// input, but no other row, and no other result. Throws if it does.
void check_overlap(Index rows, std::initializer_list<Footprint> inputs,
                   std::initializer_list<Footprint> results);

}  // namespace mlp::capi
