#include "network/batch_source.hpp"

namespace mlp {

double BatchSource::derivative(Index row, Index output, Index index) const {
  const Index column = binding.features.numeric_column(index);
  if (column < 0) return std::numeric_limits<double>::quiet_NaN();
  return rows.derivatives.at(
      row, binding.targets.numeric_column(output) * rows.features.columns + column);
}

template <class T>
void BatchSource::scale_derivatives(const Selection& selection, MatrixView<T> to, Index output_step,
                                    Index input_step) const {
  const Scaling& inputs = network.scaling[MLP_INPUTS];
  const Scaling& targets = network.scaling[MLP_OUTPUTS];
  const Index width = network.inputs();
  const Index outputs = network.outputs();
  const bool is_plain = !encodes() && !inputs.has_transforms() && !targets.has_transforms();
  with_type(rows.derivatives.type, [&]<class Stored>(Stored) {
    for (Index index = 0; index < selection.size(); ++index) {
      const Index row = selection[index];
      for (Index output = 0; output < outputs; ++output) {
        T* const result = to.row(index) + output * output_step;
        if (is_plain) {
          const Stored* const from = rows.derivatives.row<Stored>(row) + output * width;
          const double* const scale = inputs.scale().data();
          const double factor = targets.tables().reciprocal[output];
          for (Index i = 0; i < width; ++i)
            result[i * input_step] = static_cast<T>(from[i] * factor * scale[i]);
          continue;
        }
        const double factor = targets.expand(output, target(row, output)).slope;
        for (Index i = 0; i < width; ++i) {
          const double slope = inputs.expand(i, input(row, i)).slope;
          // At the edge of a transform's domain a slope is infinite, and the entry tells nothing.
          result[i * input_step] =
              static_cast<T>(derivative(row, output, i) * factor / slope + 0 * (factor + slope));
        }
      }
    }
  });
}

template void BatchSource::scale_derivatives(const Selection&, MatrixView<float>, Index,
                                             Index) const;
template void BatchSource::scale_derivatives(const Selection&, MatrixView<double>, Index,
                                             Index) const;

Index BatchSource::class_of(Index row) const {
  if (rows.classes > 0) return binding.model_class(rows.labels[row]);
  if (network.task == Task::binary) return target(row, 0) > 0.5 ? 1 : 0;
  Index best = 0;
  for (Index output = 1; output < network.classes(); ++output) {
    if (target(row, output) > target(row, best)) best = output;
  }
  return best;
}

double BatchSource::weight_of(Index row) const {
  const double own = rows.weights.columns > 0 ? rows.weights.at(row, 0) : 1;
  return own * weighting->factor *
         (weighting->classes.empty() ? 1 : weighting->classes[class_of(row)]);
}

}  // namespace mlp
