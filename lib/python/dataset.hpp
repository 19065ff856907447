// A dataset that keeps its arrays alive, and schemas as plain tuples.
#pragma once

#include <tuple>
#include <vector>

#include "client/client.hpp"
#include "python/array.hpp"

namespace mlp::python {

using Texts = std::vector<std::string>;
using Column = std::tuple<std::string, Texts, bool>;          // name, categories, has gaps
using Names = std::tuple<std::vector<Column>, Texts, Texts>;  // columns, targets, classes

std::vector<std::int64_t> match_names(const Texts& wanted, const Texts& names);
Names read_names(const mlp_schema* schema);

class Dataset {
 public:
  // With `classes` above 0, `y` holds labels.
  Dataset(nb::handle x, nb::handle y, std::int64_t classes, nb::handle weights,
          nb::handle derivatives, const Names& names);
  [[nodiscard]] const mlp_dataset* get() const { return handle_.get(); }
  [[nodiscard]] Py_ssize_t rows() const { return x_.rows(); }

 private:
  Array x_, y_, labels_, weights_, derivatives_;
  client::Dataset handle_;
};

}  // namespace mlp::python
