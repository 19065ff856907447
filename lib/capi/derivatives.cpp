#include "capi/arrays.hpp"

using namespace mlp;
using namespace mlp::capi;

namespace {

using Product = engine::Derivatives::Product;

template <class T>
struct Arrays {
  const T* x;
  T* y;
  T* jacobian = nullptr;
  T* hessian = nullptr;
  Product product = Product::none;
  const T* v = nullptr;
  T* result = nullptr;
};

// `needed` is the one result that the call cannot do without.
template <class T>
mlp_status differentiate(const mlp_model* model, Index rows, Index inputs, Index outputs,
                         const Arrays<T>& arrays, const T* needed, const char* name) {
  return guarded([&] {
    const ArrayView x = input_array(model, rows, kType<T>, arrays.x, inputs, inputs);
    const Network& network = model->network;
    check_count(outputs, network.outputs(), "outputs");
    if (rows == 0) return MLP_OK;
    non_null(needed, name);
    const Index entries = outputs * inputs;
    if (arrays.hessian != nullptr)
      check_size(entries, 1, MLP_MAX_PARAMETERS / inputs, "outputs times inputs, for a Hessian,");
    engine::Derivatives to{
        kType<T>, result_array(arrays.y, outputs), result_array(arrays.jacobian, entries),
        result_array(arrays.hessian, arrays.hessian == nullptr ? 0 : entries * inputs),
        arrays.product};
    if (arrays.product != Product::none) {
      const bool backward = arrays.product == Product::vector_jacobian;
      const Index given = backward ? outputs : inputs;
      to.vectors = {non_null(arrays.v, "v"), kType<T>, given, given};
      to.products = result_array(arrays.result, arrays.product == Product::hessian_vector ? entries
                                                : backward                                ? inputs
                                                           : outputs);
    }
    if (rows > 1)
      check_overlap(rows, {{x, "x"}, {to.vectors, "v"}},
                    {{to.values, "y"},
                     {to.jacobian, "jacobian"},
                     {to.hessian, "hessian"},
                     {to.products, "result"}});
    return status_for(
        engine::engine_for(network.precision())
            .differentiate(engine::plain_source(network, rows, x), to, execution_for(*model, 0)),
        rows);
  });
}

}  // namespace

mlp_status mlp_jacobian(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                        float* y, int64_t outputs, float* jacobian) {
  return differentiate<float>(model, rows, inputs, outputs, {x, y, jacobian}, jacobian, "jacobian");
}

mlp_status mlp_jacobian_f64(const mlp_model* model, int64_t rows, const double* x, int64_t inputs,
                            double* y, int64_t outputs, double* jacobian) {
  return differentiate<double>(model, rows, inputs, outputs, {x, y, jacobian}, jacobian,
                               "jacobian");
}

mlp_status mlp_vjp(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                   const float* v, float* y, int64_t outputs, float* result) {
  return differentiate<float>(model, rows, inputs, outputs,
                              {x, y, nullptr, nullptr, Product::vector_jacobian, v, result}, result,
                              "result");
}

mlp_status mlp_vjp_f64(const mlp_model* model, int64_t rows, const double* x, int64_t inputs,
                       const double* v, double* y, int64_t outputs, double* result) {
  return differentiate<double>(model, rows, inputs, outputs,
                               {x, y, nullptr, nullptr, Product::vector_jacobian, v, result},
                               result, "result");
}

mlp_status mlp_jvp(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                   const float* v, float* y, int64_t outputs, float* result) {
  return differentiate<float>(model, rows, inputs, outputs,
                              {x, y, nullptr, nullptr, Product::jacobian_vector, v, result}, result,
                              "result");
}

mlp_status mlp_jvp_f64(const mlp_model* model, int64_t rows, const double* x, int64_t inputs,
                       const double* v, double* y, int64_t outputs, double* result) {
  return differentiate<double>(model, rows, inputs, outputs,
                               {x, y, nullptr, nullptr, Product::jacobian_vector, v, result},
                               result, "result");
}

mlp_status mlp_hessian(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                       float* y, int64_t outputs, float* jacobian, float* hessian) {
  return differentiate<float>(model, rows, inputs, outputs, {x, y, jacobian, hessian}, hessian,
                              "hessian");
}

mlp_status mlp_hessian_f64(const mlp_model* model, int64_t rows, const double* x, int64_t inputs,
                           double* y, int64_t outputs, double* jacobian, double* hessian) {
  return differentiate<double>(model, rows, inputs, outputs, {x, y, jacobian, hessian}, hessian,
                               "hessian");
}

mlp_status mlp_hvp(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                   const float* v, float* y, int64_t outputs, float* jacobian, float* result) {
  return differentiate<float>(model, rows, inputs, outputs,
                              {x, y, jacobian, nullptr, Product::hessian_vector, v, result}, result,
                              "result");
}

mlp_status mlp_hvp_f64(const mlp_model* model, int64_t rows, const double* x, int64_t inputs,
                       const double* v, double* y, int64_t outputs, double* jacobian,
                       double* result) {
  return differentiate<double>(model, rows, inputs, outputs,
                               {x, y, jacobian, nullptr, Product::hessian_vector, v, result},
                               result, "result");
}
