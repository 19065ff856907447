#include "io/dataset/predictions.hpp"

#include <cmath>

#include "io/file_kind.hpp"
#include "io/schema_layout.hpp"

namespace mlp::io {

namespace {

// One array of the file, if it is `wanted`, with room for a piece of it.
template <class T>
class Part {
 public:
  Part(const GroupWriter& root, const char* name, bool wanted, const Shape& shape, Index step)
      : width_(saturated_product(std::span(shape).subspan(1))) {
    if (!wanted) return;
    buffer_.resize(step * width_);
    writer_.emplace(root.array(name, native_type<T>(), shape));
  }

  T* data() { return writer_ ? buffer_.data() : nullptr; }
  [[nodiscard]] bool is_nan(Index row) const {
    return writer_ && std::isnan(buffer_[row * width_]);
  }
  void append(Index rows) {
    if (writer_) writer_->append(buffer_.data(), rows);
  }

 private:
  Index width_;
  std::vector<T> buffer_;
  std::optional<ArrayWriter> writer_;
};

}  // namespace

Index save_predictions(const Network& network, Index rows, const Predict& predict,
                       const std::string& path, int flags) {
  constexpr Index kPieceValues = Index{1} << 20U;
  const Index inputs = network.inputs();
  const Index outputs = network.outputs();
  const bool has_jacobian = (flags & MLP_FILE_JACOBIAN) != 0;
  const bool has_hessian = (flags & MLP_FILE_HESSIAN) != 0;
  const Index widest = saturated_product(
      Shape{outputs, has_jacobian || has_hessian ? inputs : 1, has_hessian ? inputs : 1});
  if (widest > Index{1} << 28U)
    fail(MLP_ERROR_LIMIT, "a row's ", widest, " derivatives are past the limit of ",
         Index{1} << 28U);
  const Index step = std::min(rows, ceil_div(kPieceValues, widest));
  Index nan_rows = 0;
  write_file(path, MLP_KIND_PREDICTIONS, flags, [&](const GroupWriter& root) {
    write_output_names(root, network.schema);
    Part<double> values(root, "predictions", true, {rows, outputs}, step);
    Part<std::int32_t> classes(root, "classes", network.classes() > 0, {rows}, step);
    Part<double> spread(root, "spread", network.graph.has(MLP_NODE_MEAN), {rows, outputs}, step);
    Part<double> jacobian(root, "jacobian", has_jacobian, {rows, outputs, inputs}, step);
    Part<double> hessian(root, "hessian", has_hessian, {rows, outputs, inputs, inputs}, step);
    for (Index first = 0; first < rows; first += step) {
      const Range piece = Range{0, rows}.chunk(first, step);
      {
        const Hdf5Unlock unlock;  // other threads may be reading the rows
        predict(piece,
                {values.data(), classes.data(), spread.data(), jacobian.data(), hessian.data()});
      }
      for (Index row = 0; row < piece.size(); ++row)
        nan_rows += values.is_nan(row) || jacobian.is_nan(row) || hessian.is_nan(row) ? 1 : 0;
      for (Part<double>* part : {&values, &spread, &jacobian, &hessian}) part->append(piece.size());
      classes.append(piece.size());
    }
  });
  return nan_rows;
}

}  // namespace mlp::io
