#include "io/dataset/predictions.hpp"

#include <cmath>

#include "io/file_kind.hpp"
#include "io/schema_layout.hpp"

namespace mlp::io {

Index save_predictions(const Model& model, Index rows, const Predict& predict,
                       const std::string& path, int flags) {
  constexpr Index kPieceValues = Index{1} << 20U;
  const Index outputs = model.topology.outputs();
  const Index step = std::min(rows, ceil_div(kPieceValues, outputs));
  std::vector<double> values(step * outputs);
  std::vector<std::int32_t> classes(model.classes() > 0 ? step : 0);
  Index nan_rows = 0;
  write_file(path, MLP_KIND_PREDICTIONS, flags, [&](const GroupWriter& root) {
    write_output_names(root, model.schema);
    ArrayWriter value_writer = root.array("predictions", native_type<double>(), {rows, outputs});
    std::optional<ArrayWriter> class_writer;
    if (model.classes() > 0)
      class_writer.emplace(root.array("classes", native_type<std::int32_t>(), {rows}));
    for (Index first = 0; first < rows; first += step) {
      const Range piece = Range{0, rows}.chunk(first, step);
      {
        const Hdf5Unlock unlock;  // other threads may be reading the rows
        predict(piece, values.data(), class_writer ? classes.data() : nullptr);
      }
      for (Index row = 0; row < piece.size(); ++row)
        nan_rows += std::isnan(values[row * outputs]) ? 1 : 0;
      value_writer.append(values.data(), piece.size());
      if (class_writer) class_writer->append(classes.data(), piece.size());
    }
  });
  return nan_rows;
}

}  // namespace mlp::io
