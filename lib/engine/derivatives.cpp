#include "engine/derivatives.hpp"

#include <atomic>

#include "engine/chain_hessian.hpp"
#include "engine/jacobian.hpp"
#include "engine/tiles.hpp"
#include "engine/units.hpp"
#include "kernels/gather.hpp"
#include "kernels/row.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

using Product = Derivatives::Product;

// Turns one row's derivatives from the network's units into the user's, and writes them.
template <class T>
struct RowWriter {
  const Derivatives& to;
  Index inputs;
  Index row;
  UnitFactors units;

  [[nodiscard]] const T* vector() const { return to.vectors.row<T>(row); }

  void scaled(const Real* gradient, double factor, T* result) const {
    for (Index i = 0; i < inputs; ++i)
      result[i] = static_cast<T>(gradient[i] * factor * units.input_slopes[i]);
  }
  void jacobian_row(Index output, const Real* gradient) const {
    if (to.jacobian.data != nullptr)
      scaled(gradient, units.output_slopes[output], to.jacobian.row<T>(row) + output * inputs);
  }
  // `step` is the distance between the outputs in `result`.
  void tangents(const Real* values, Index outputs, double factor, T* result, Index step) const {
    for (Index i = 0; i < outputs; ++i)
      result[i * step] = static_cast<T>(values[i] * factor * units.output_slopes[i]);
  }

  // One output's Hessian times a vector v. `bent` times `factor` is the same product in the
  // network's units, and `rise` the network's own derivative along v. The inputs' curvatures are
  // left out.
  void hessian_product(Index output, const Real* gradient, const Real* bent, double factor,
                       double rise, T* result) const {
    const double weight = factor * units.output_slopes[output];
    if (units.output_curvatures == nullptr) return scaled(bent, weight, result);
    const double outer = units.output_curvatures[output] * rise;
    for (Index i = 0; i < inputs; ++i)
      result[i] = static_cast<T>((bent[i] * weight + gradient[i] * outer) * units.input_slopes[i]);
  }
  [[nodiscard]] double input_curvature(Index output, const Real* gradient, Index input) const {
    return units.output_slopes[output] * gradient[input] * units.input_curvatures[input];
  }

  void hessian_row(Index output, Index input, const Real* gradient, const Real* bent) const {
    T* const result = to.hessian.row<T>(row) + (output * inputs + input) * inputs;
    const double slope = units.input_slopes[input];
    hessian_product(output, gradient, bent, slope, gradient[input] * slope, result);
    if (units.input_curvatures != nullptr)
      result[input] += static_cast<T>(input_curvature(output, gradient, input));
  }

  void hessian(Index output, const Real* gradient, ConstMatrix own) const {
    for (Index input = 0; input < inputs; ++input)
      hessian_row(output, input, gradient, own.row(input));
  }

  // The vector may be overwritten by now, so its entries come from `seed`.
  void hessian_vector(Index output, const Real* gradient, const Real* bent, const Real* seed,
                      double factor) const {
    T* const result = to.products.row<T>(row) + output * inputs;
    double rise = 0;
    for (Index i = 0; i < inputs; ++i) rise += static_cast<double>(gradient[i]) * seed[i];
    hessian_product(output, gradient, bent, factor, rise * factor, result);
    for (Index i = 0; i < inputs && units.input_curvatures != nullptr; ++i)
      result[i] += static_cast<T>(input_curvature(output, gradient, i) * seed[i] * factor /
                                  units.input_slopes[i]);
  }
};

// Writes the values, last because they may take the place of an input. A row with any result that
// is not finite becomes NaN throughout; returns the count of those.
template <class T>
Index finish_rows(const Network& network, const Derivatives& to, Range rows, ConstMatrix outputs) {
  if (to.values.data != nullptr)
    kernels::scatter(outputs, rows.size(), network.scaling[MLP_OUTPUTS],
                     to.values.from(rows.begin));
  const std::array results{&to.values, &to.jacobian, &to.hessian, &to.products};
  const auto are_finite = [&](Range some) {
    bool finite = true;
    for (const MutableArray* array : results) {
      if (array->data != nullptr)
        finite &=
            all_finite(std::span<const T>(array->row<T>(some.begin), some.size() * array->columns));
    }
    for (Index row = some.begin; row < some.end && to.values.data == nullptr; ++row)
      finite &= all_finite(std::span(outputs.row(row - rows.begin), network.outputs()));
    return finite;
  };
  if (are_finite(rows)) return 0;
  Index failed = 0;
  for (Index row = rows.begin; row < rows.end; ++row) {
    if (are_finite({row, row + 1})) continue;
    for (const MutableArray* array : results) array->set_nan(row);
    ++failed;
  }
  return failed;
}

template <class T>
class TileDerivatives {
 public:
  TileDerivatives(const BatchSource& source, const Derivatives& to, const Tiles::Tile& tile,
                  Routing routing)
      : to_(to),
        parameters_(source.network.parameters.data<Real>()),
        routing_(routing),
        pass_(tile.pass),
        first_(tile.rows[0]),
        factors_(source, tile.rows, pass_.values(last_), pass_.spare_doubles()) {}

  void write() {
    if (to_.hessian.data != nullptr || to_.product == Product::hessian_vector)
      return second_derivatives();
    if (to_.product == Product::vector_jacobian) return vector_jacobian();
    if (to_.product == Product::jacobian_vector) return jacobian_vector();
    for_each_jacobian_slice(pass_, {&last_, 1}, nullptr, [&](const JacobianSlice& slice) {
      for_each_row([&](Index row, const RowWriter<T>& writer) {
        if (slice.is_of_output) return writer.jacobian_row(slice.index, slice.values.row(row));
        writer.tangents(slice.values.row(row), outputs_, writer.units.input_slopes[slice.index],
                        to_.jacobian.row<T>(writer.row) + slice.index, inputs_);
      });
    });
  }

 private:
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for (Index row = 0; row < pass_.rows(); ++row)
      visit(row, RowWriter<T>{to_, inputs_, first_ + row, factors_[row]});
  }

  void push_vectors() {
    for_each_row([&](Index row, const RowWriter<T>& writer) {
      seed_factors_[row] =
          set_seed(writer.vector(), writer.units.input_slopes, inputs_, pass_.tangents(0).row(row));
    });
    pass_.push_tangents();
  }

  void jacobian_vector() {
    push_vectors();
    for_each_row([&](Index row, const RowWriter<T>& writer) {
      writer.tangents(pass_.tangents(last_).row(row), outputs_, seed_factors_[row],
                      to_.products.row<T>(writer.row), 1);
    });
  }

  void vector_jacobian() {
    pass_.clear_adjoints(kOuter);
    const Matrix seeds = pass_.seed(kOuter, last_);
    for_each_row([&](Index row, const RowWriter<T>& writer) {
      seed_factors_[row] =
          set_seed(writer.vector(), writer.units.output_slopes, outputs_, seeds.row(row));
    });
    pass_.backward(kOuter, true);
    for_each_row([&](Index row, const RowWriter<T>& writer) {
      writer.scaled(pass_.adjoints(kOuter, 0).row(row), seed_factors_[row],
                    to_.products.row<T>(writer.row));
    });
  }

  // The Hessian of the inner seeds times the tangents.
  ConstMatrix bend() {
    pass_.add_second_order(nullptr);
    pass_.clear_adjoints(kOuter);
    clear({pass_.rows(), outputs_}, pass_.seed(kOuter, last_));
    pass_.backward(kOuter, true);
    return pass_.adjoints(kOuter, 0);
  }

  void second_derivatives() {
    const bool is_product = to_.product == Product::hessian_vector;
    if (is_product) push_vectors();
    const ConstMatrix gradients = pass_.adjoints(kInner, 0);
    for (Index output = 0; output < outputs_; ++output) {
      pass_.clear_adjoints(kInner);
      set_unit_rows({pass_.rows(), outputs_}, output, pass_.seed(kInner, last_));
      pass_.backward(kInner, true);
      for_each_row([&](Index row, const RowWriter<T>& writer) {
        writer.jacobian_row(output, gradients.row(row));
      });
      if (!is_product && ChainHessian::suits(pass_.graph())) {
        ChainHessian hessians(pass_, parameters_, routing_);
        for_each_row([&](Index row, const RowWriter<T>& writer) {
          writer.hessian(output, gradients.row(row), hessians.of_row(row));
        });
        continue;
      }
      for (Index input = 0; input < (is_product ? 1 : inputs_); ++input) {
        if (!is_product) {
          set_unit_rows({pass_.rows(), inputs_}, input, pass_.tangents(0));
          pass_.push_tangents();
        }
        const ConstMatrix bent = bend();
        for_each_row([&](Index row, const RowWriter<T>& writer) {
          if (!is_product)
            return writer.hessian_row(output, input, gradients.row(row), bent.row(row));
          writer.hessian_vector(output, gradients.row(row), bent.row(row),
                                pass_.tangents(0).row(row), seed_factors_[row]);
        });
      }
    }
  }

  const Derivatives& to_;
  const Real* parameters_;
  Routing routing_;
  Pass& pass_;
  const Index last_ = pass_.graph().last();
  const Index inputs_ = pass_.graph().inputs();
  const Index outputs_ = pass_.graph().outputs();
  const Index first_;
  const TileFactors factors_;
  std::array<double, kMostTileRows> seed_factors_;
};

template <class T>
Index differentiate_tiles(const BatchSource& source, const Derivatives& to, Execution execution) {
  const Network& network = source.network;
  const bool has_hessian = to.hessian.data != nullptr;
  PassSpec spec;
  spec.order = has_hessian || to.product == Product::hessian_vector ? 2 : 1;
  spec.reaches_inputs = true;
  spec.has_tangents = spec.order == 2 || to.product == Product::jacobian_vector ||
                      !goes_by_outputs(network.graph, 1);
  spec.spare_doubles = TileFactors::doubles(network);
  if (has_hessian && ChainHessian::suits(network.graph))
    spec.spare_reals = ChainHessian::room(network.graph);
  const Index sweeps = has_hessian
                           ? 2 * std::min<Index>(1 << 20, network.inputs() * network.outputs())
                       : to.product == Product::none ? jacobian_passes(network.graph, 1)
                                                     : 1;
  std::atomic<Index> failed{0};
  Tiles(source, Selection::first(source.rows.count), spec, 1 + sweeps, execution)
      .for_each(network.parameters.data<Real>(), [&](const Tiles::Tile& tile) {
        tile.pass.forward();
        TileDerivatives<T>(source, to, tile, Routing::of(execution.engine)).write();
        failed += finish_rows<T>(network, to, tile.rows.positions,
                                 tile.pass.values(network.graph.last()));
      });
  return failed;
}

// The same through the single-row kernels.
template <class T>
Index differentiate_row(const BatchSource& source, const Derivatives& to, Index row) {
  const Network& network = source.network;
  const Index inputs = network.inputs();
  const Index outputs = network.outputs();
  const Index last = network.graph.last();
  kernels::RowTrace trace;
  kernels::trace_row(network, source.rows.features, row, to.hessian.data != nullptr, trace);
  std::array<double, 4 * kPanelWidth> memory;
  const ConstMatrix values{trace.values[last], 0};
  const RowWriter<T> writer{
      to, inputs, row, TileFactors(source, {nullptr, {row, row + 1}}, values, memory.data())[0]};
  if (to.product == Product::vector_jacobian) {
    const double factor =
        set_seed(writer.vector(), writer.units.output_slopes, outputs, trace.adjoints[last]);
    kernels::backward_row(network, -1, trace);
    writer.scaled(trace.adjoints[0], factor, to.products.row<T>(row));
  }
  for (Index output = 0; output < outputs && to.product == Product::none; ++output) {
    kernels::backward_row(network, output, trace);
    writer.jacobian_row(output, trace.adjoints[0]);
    if (to.hessian.data == nullptr) continue;
    alignas(64) Real hessian[kernels::kMostHessianInputs * kernels::kMostHessianInputs];
    kernels::hessian_row(network, trace, {hessian, padded(inputs)});
    writer.hessian(output, trace.adjoints[0], {hessian, padded(inputs)});
  }
  return finish_rows<T>(network, to, {row, row + 1}, values);
}

bool suits_row_kernels(const BatchSource& source, const Derivatives& to, Execution execution) {
  const Graph& graph = source.network.graph;
  const bool has_hessian = to.hessian.data != nullptr;
  return source.rows.count <= kFewRows && execution.engine != EngineChoice::blas &&
         !source.encodes() && kernels::fits_row_trace(graph) &&
         graph.output_activation().kind != ActivationKind::softmax &&
         (has_hessian ? graph.inputs() <= kernels::kMostHessianInputs
                      : to.product == Product::vector_jacobian ||
                            (to.product == Product::none && graph.outputs() <= 2 * graph.inputs()));
}

template <class T>
Index differentiate_as(const BatchSource& source, const Derivatives& to, Execution execution) {
  if (!suits_row_kernels(source, to, execution))
    return differentiate_tiles<T>(source, to, execution);
  Index failed = 0;
  for (Index row = 0; row < source.rows.count; ++row)
    failed += differentiate_row<T>(source, to, row);
  return failed;
}

}  // namespace

Index differentiate(const BatchSource& source, const Derivatives& to, Execution execution) {
  return to.type == MLP_FLOAT32 ? differentiate_as<float>(source, to, execution)
                                : differentiate_as<double>(source, to, execution);
}

}  // namespace mlp::engine::inline MLP_REAL
