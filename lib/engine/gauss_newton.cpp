#include "engine/gauss_newton.hpp"

#include "blas/blas.hpp"
#include "engine/jacobian.hpp"
#include "engine/tiles.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

// Writes one row's gradient by the parameters, in their public order, times `factor`. After a
// second-order sweep the inner adjoints have their part in it.
void write_row_gradient(const Pass& pass, Index row, bool second_order, double factor, double* to) {
  const Graph& graph = pass.graph();
  for (Index node = 1; node < graph.size(); ++node) {
    if (!graph[node].has_parameters()) continue;
    const Index width = graph[node].width;
    const Pass::GradientFactors outer = pass.gradient_factors(kOuter, node);
    const Pass::GradientFactors inner = second_order ? pass.gradient_factors(kInner, node) : outer;
    const bool is_dense = graph[node].kind == MLP_NODE_DENSE;
    const Index inputs = graph[node].layer.inputs;
    for (Index unit = 0; unit < width; ++unit, to += inputs) {
      const double delta = factor * outer.deltas.row(row)[unit];
      const Real* const values = outer.inputs.row(row) + (is_dense ? 0 : unit);
      for (Index i = 0; i < inputs; ++i) to[i] = delta * values[i];
      if (!second_order) continue;
      const double inner_delta = factor * inner.deltas.row(row)[unit];
      const Real* const tangents = inner.inputs.row(row) + (is_dense ? 0 : unit);
      for (Index i = 0; i < inputs; ++i) to[i] += inner_delta * tangents[i];
    }
    for (Index unit = 0; unit < width; ++unit) *to++ = factor * outer.deltas.row(row)[unit];
  }
}

// The lower triangle of sum += jacobian^T jacobian, in bands of rows. Each worker takes long and
// short bands in turn.
void add_square(MatrixView<const double> jacobian, Index rows, Index columns, Execution execution,
                MatrixView<double> sum) {
  const Index band = columns > 1500 ? 192 : 64;
  const Index bands = ceil_div(columns, band);
  const Index workers = workers_for(rows * columns * columns / 2, bands, execution);
  run_team(workers, [&](const Member& member) {
    member.for_each_share([&](Index worker) {
      for (Index turn = 0; turn < bands; ++turn) {
        const Index place = turn % (2 * workers);
        if (std::min(place, 2 * workers - 1 - place) != worker) continue;
        const Range own = Range{0, columns}.chunk((bands - 1 - turn) * band, band);
        blas::gemm(true, false, own.size(), own.end, rows, 1.0, jacobian.data + own.begin,
                   jacobian.stride, jacobian.data, jacobian.stride, 1.0, sum.row(own.begin),
                   sum.stride);
      }
    });
  });
}

}  // namespace

void add_gauss_newton(const BatchSource& source, const Selection& rows, const Real* parameters,
                      const Objective& objective, Execution execution, MatrixView<double> sum) {
  const Graph& graph = source.network.graph;
  const Index outputs = graph.outputs();
  const Index count = graph.parameter_count();
  const Index entries = counts_derivatives(source, objective) ? graph.inputs() : 0;
  const Index residuals = outputs * (1 + entries);  // of a row
  // The second derivatives of the loss by a value's residual, and by a derivative's.
  const double of_values = objective.loss == Loss::half_sse ? 1 : 2 / static_cast<double>(outputs);
  const double of_derivatives =
      2 * objective.derivative_weight / static_cast<double>(outputs * graph.inputs());

  PassSpec spec;
  spec.order = entries > 0 ? 2 : 1;
  spec.has_tangents = spec.scores_derivatives = entries > 0;
  spec.keeps_adjoints = true;
  constexpr Index kResidualsAtOnce = 1024;
  const Index step = std::min(rows.size(), ceil_div(kResidualsAtOnce, residuals));
  Buffer<double> memory(step * residuals * (padded(count) + kLineValues / 2));
  const MatrixView<double> jacobian{memory.data(), padded(count) + kLineValues / 2};
  for (Index first = 0; first < rows.size(); first += step) {
    const Selection some = rows.chunk(first, step);
    Tiles(source, some, spec, 16 * residuals, execution)
        .for_each(parameters, [&](const Tiles::Tile& tile) {
          Pass& pass = tile.pass;
          const kernels::Extent of_outputs{pass.rows(), outputs};
          const Index base = tile.rows.positions.begin - some.positions.begin;
          const MatrixView<Real> known{pass.derivative_targets(), outputs * entries};
          const auto write = [&](Index output, Index input) {
            pass.backward(kOuter, false);
            for (Index row = 0; row < pass.rows(); ++row) {
              double weight = source.is_weighted() ? source.weight_of(tile.rows[row]) : 1;
              weight *= input < 0                                              ? of_values
                        : std::isnan(known.row(row)[output * entries + input]) ? 0
                                                                               : of_derivatives;
              write_row_gradient(
                  pass, row, input >= 0, std::sqrt(weight),
                  jacobian.row((base + row) * residuals + output * (1 + entries) + 1 + input));
            }
          };
          pass.forward();
          if (entries > 0) source.scale_derivatives(tile.rows, known, entries, 1);
          for (Index output = 0; output < outputs; ++output) {
            pass.clear_adjoints(kOuter);
            set_unit_rows(of_outputs, output, pass.seed(kOuter, graph.last()));
            write(output, -1);
            if (entries == 0) continue;
            pass.clear_adjoints(kInner);
            set_unit_rows(of_outputs, output, pass.seed(kInner, graph.last()));
            pass.backward(kInner, false);
            for (Index input = 0; input < entries; ++input) {
              set_unit_rows({pass.rows(), entries}, input, pass.tangents(0));
              pass.push_tangents();
              pass.add_second_order(nullptr);
              pass.clear_adjoints(kOuter);
              clear(of_outputs, pass.seed(kOuter, graph.last()));
              write(output, input);
            }
          }
        });
    add_square(jacobian, some.size() * residuals, count, execution, sum);
  }
}

}  // namespace mlp::engine::inline MLP_REAL
