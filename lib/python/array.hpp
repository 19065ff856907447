// NumPy's arrays through the buffer protocol, which needs no NumPy headers and takes under 100 ns.
#pragma once

#include <mlp/mlp.h>
#include <nanobind/nanobind.h>

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>

namespace mlp::python {

namespace nb = nanobind;
using Shape = std::initializer_list<Py_ssize_t>;

// Looked up once, and never released.
struct Numpy {
  nb::handle ndarray, empty, float32, float64, int32;
};
inline Numpy numpy;

// Keeps an array alive and in place. None is an array without data. Converting the user's values
// is the Python code's job: this class only checks.
class Array {
 public:
  explicit Array(nb::handle object) {
    if (!object.is_none() && PyObject_GetBuffer(object.ptr(), &view_, PyBUF_RECORDS_RO) != 0) {
      throw nb::python_error();
    }
  }
  // An argument that must have exactly `shape`, without padding.
  Array(nb::handle object, const char* name, Shape shape) : Array(object) {
    if (!exists()) return;
    const std::span<const Py_ssize_t> given(view_.shape, view_.ndim);
    if (!std::ranges::equal(given, shape)) {
      throw std::invalid_argument(std::string(name) + " has the shape " + text(given) +
                                  ", but must have " + text(shape));
    }
    if (PyBuffer_IsContiguous(&view_, 'C') == 0) throw nb::type_error("the array has gaps");
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { PyBuffer_Release(&view_); }

  static Array empty(nb::handle dtype, Shape shape, bool wanted = true) {
    if (!wanted) return Array(nb::none());
    const nb::object extents = nb::steal(PyTuple_New(std::ssize(shape)));
    for (Py_ssize_t axis = 0; const Py_ssize_t extent : shape) {
      PyTuple_SET_ITEM(extents.ptr(), axis++, PyLong_FromSsize_t(extent));
    }
    return Array(numpy.empty(extents, dtype));
  }

  [[nodiscard]] bool exists() const { return view_.obj != nullptr; }
  [[nodiscard]] nb::object object() const { return exists() ? nb::borrow(view_.obj) : nb::none(); }
  [[nodiscard]] bool is_single() const { return holds('f'); }
  [[nodiscard]] bool is_real() const { return holds('f') || holds('d'); }
  [[nodiscard]] mlp_type type() const {
    if (holds('B')) return MLP_UINT8;
    if (!is_real()) throw nb::type_error("the array is not of uint8, float32 or float64");
    return is_single() ? MLP_FLOAT32 : MLP_FLOAT64;
  }
  [[nodiscard]] nb::handle real_dtype() const {
    return is_single() ? numpy.float32 : numpy.float64;
  }

  [[nodiscard]] void* data() const { return view_.buf; }
  template <class T>
  [[nodiscard]] T* as() const {
    const char format = std::is_integral_v<T> ? 'i' : sizeof(T) == 4 ? 'f' : 'd';
    if (exists() && !holds(format)) throw nb::type_error("the array has another element type");
    return static_cast<T*>(view_.buf);
  }

  // As a matrix, of which a vector is one row. There may be padding between rows.
  [[nodiscard]] int rank() const { return view_.ndim; }
  [[nodiscard]] bool has_packed_rows() const {
    if (rank() != 1 && rank() != 2) return false;
    if (rows() == 0) return true;
    return (columns() == 1 || view_.strides[rank() - 1] == view_.itemsize) &&
           stride() >= columns() && (rank() == 1 || view_.strides[0] % view_.itemsize == 0);
  }
  [[nodiscard]] Py_ssize_t rows() const { return rank() == 2 ? view_.shape[0] : 1; }
  [[nodiscard]] Py_ssize_t columns() const { return rank() > 0 ? view_.shape[rank() - 1] : 0; }
  [[nodiscard]] Py_ssize_t stride() const {
    return rows() > 1 ? view_.strides[0] / view_.itemsize : columns();
  }

 private:
  [[nodiscard]] bool holds(char format) const {
    return exists() && view_.format[0] == format && view_.format[1] == '\0';
  }
  static std::string text(std::span<const Py_ssize_t> shape) {
    std::string extents;
    for (const Py_ssize_t extent : shape) {
      extents += (extents.empty() ? "" : ", ") + std::to_string(extent);
    }
    return "(" + extents + (shape.size() == 1 ? ",)" : ")");
  }

  Py_buffer view_{};
};

}  // namespace mlp::python
