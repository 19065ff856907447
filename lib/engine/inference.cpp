#include "engine/inference.hpp"

#include <atomic>
#include <cmath>
#include <numeric>

#include "core/team.hpp"
#include "engine/plan.hpp"
#include "engine/tile.hpp"
#include "kernels/gather.hpp"

namespace mlp::engine {
namespace {

Index tile_rows(const Topology& topology, Index rows) {
  // At least this many tiles, where each can still have a fair number of rows, for threads to
  // share.
  constexpr Index kLeastTiles = 8;
  const Index part = std::min(rows, std::max<Index>(64, round_up(ceil_div(rows, kLeastTiles), 8)));
  return tile_rows_for(topology, part, topology.storage_size() * Index{sizeof(float)});
}

Index tile_count(const Topology& topology, Index rows) {
  return ceil_div(rows, tile_rows(topology, rows));
}

// Calls work(tile, its rows, its number, is the thread's first) with each tile's inputs loaded.
template <class Work>
void for_each_tile(const Feed& feed, const Selection& rows, Purpose purpose, Index threads,
                   const Work& work) {
  const Topology& topology = feed.model.topology;
  const Index size = tile_rows(topology, rows.size());
  const Index count = ceil_div(rows.size(), size);
  if (count == 0) return;
  constexpr Index kWorkForAThread = 500'000;  // multiplications that outweigh waking it
  const Index worthwhile =
      std::min(count, rows.size() * (forward_cost(topology) + 256) / kWorkForAThread);
  const Index shares = worthwhile < 2 ? 1 : std::min(worthwhile, thread_limit(threads));

  // The calling thread's, and kept, so that a warm call allocates nothing.
  thread_local std::vector<Tile> kept_tiles;
  std::vector<Tile>& tiles = kept_tiles;
  if (std::ssize(tiles) < shares) tiles.resize(shares);
  const TileSpec spec{size, purpose, feed.model.settings.engine != EngineChoice::blas,
                      feed.encodes(), purpose == Purpose::differentiate};
  for (Index share = 0; share < shares; ++share) tiles[share].prepare(topology, spec);

  run_team(shares, [&](const Member& member) {
    member.for_each_share([&](Index share) {
      const Range own = split(count, share, shares);
      for (Index number = own.begin; number < own.end; ++number) {
        const Selection selection = rows.chunk(number * size, size);
        tiles[share].load(feed, selection,
                          rows.chunk((number + 1) * size, number + 1 < own.end ? size : 0));
        work(tiles[share], selection, number, number == own.begin);
      }
    });
  });
}

// -1 for a row that is not finite.
std::int32_t likeliest_class(const Model& model, const float* outputs) {
  const std::span row(outputs, model.topology.outputs());
  if (!all_finite(row)) return -1;
  if (model.task() == Task::binary) return row[0] > decision_threshold(model) ? 1 : 0;
  return static_cast<std::int32_t>(std::max_element(row.begin(), row.end()) - row.begin());
}

// Takes the derivatives upstream of the output layer back to the inputs.
void back_to_inputs(const Model& model, Tile& tile, bool reuse_transposed) {
  const std::vector<Layer>& layers = model.topology.layers();
  for (Index index = std::ssize(layers) - 1; index >= 0; --index) {
    const Layer& layer = layers[index];
    const kernels::Extent extent{tile.rows(), layer.outputs};
    const Matrix deltas = tile.spare(1, layer.outputs);
    if (layer.activation.kind == ActivationKind::softmax) {
      kernels::softmax_backward(extent, tile.outputs(index), tile.upstream(layer.outputs));
    }
    kernels::chain(extent, tile.upstream(layer.outputs), tile.slopes(index), deltas, nullptr);
    tile.multiply_backward(index, deltas, model.parameters.data(), reuse_transposed,
                           tile.upstream(layer.inputs));
  }
}

// Seeds a row with `vector` times the outputs' scales, or with one output's scale. The seed is
// brought near 1, out of reach of float32's range; the result is the factor taken out.
template <class T>
double seed_row(const Model& model, const T* vector, Index output, float* seed) {
  const std::span<const double> scale = model.output_scaling.scale();
  std::fill_n(seed, padded(std::ssize(scale)), 0.0F);
  if (vector == nullptr) {
    seed[output] = 1;
    return scale[output];
  }
  double largest = std::numeric_limits<double>::min();
  for (Index i = 0; i < std::ssize(scale); ++i)
    largest = std::max(largest, std::abs(vector[i] * scale[i]));
  const double reciprocal = 1 / largest;
  for (Index i = 0; i < std::ssize(scale); ++i)
    seed[i] = static_cast<float>(vector[i] * scale[i] * reciprocal);
  return largest;
}

template <class T>
Index differentiate_tile(const Model& model, Tile& tile, Index first_row, bool reuse_transposed,
                         const ArrayView& vectors, const MutableArray& derivatives) {
  const Index inputs = model.topology.inputs();
  const Index outputs = model.topology.outputs();
  const Index passes = vectors.columns > 0 ? 1 : outputs;
  const ConstMatrix predicted = tile.outputs(std::ssize(model.topology.layers()) - 1);
  const double* const reciprocal = model.input_scaling.tables().reciprocal;
  std::array<double, kMostTileRows> factors;
  Index failed = 0;
  for (Index pass = 0; pass < passes; ++pass) {
    for (Index row = 0; row < tile.rows(); ++row) {
      const T* const vector = vectors.columns > 0 ? vectors.row<T>(first_row + row) : nullptr;
      float* const seed = tile.upstream(outputs).row(row);
      factors[row] = seed_row(model, vector, pass, seed);
      const auto size = static_cast<std::size_t>(outputs);
      if (all_finite({predicted.row(row), size}) && (vector == nullptr || all_finite({seed, size})))
        continue;
      factors[row] = std::numeric_limits<double>::quiet_NaN();
      failed += pass == 0 ? 1 : 0;
    }
    back_to_inputs(model, tile, reuse_transposed || pass > 0);
    for (Index row = 0; row < tile.rows(); ++row) {
      const float* const from = tile.upstream(inputs).row(row);
      T* const to = derivatives.row<T>((first_row + row) * passes + pass);
      for (Index i = 0; i < inputs; ++i)
        to[i] = static_cast<T>(from[i] * factors[row] * reciprocal[i]);
    }
  }
  return failed;
}

}  // namespace

float decision_threshold(const Model& model) {
  const bool logits = model.loss() == Loss::binary_cross_entropy &&
                      model.topology.layers().back().activation == Activation{};
  return logits ? 0.0F : 0.5F;
}

Index predict(const Feed& feed, const Predictions& to, Index threads) {
  const Model& model = feed.model;
  const Index last = std::ssize(model.topology.layers()) - 1;
  const Activation output = model.topology.layers()[last].activation;
  const bool scores = to.loss_sum != nullptr;
  const Activation first = scores ? activation_before_loss(model) : output;
  std::vector<double> sums(scores ? tile_count(model.topology, feed.rows.count) : 0);
  std::atomic<Index> failed{0};
  const auto predict_tile = [&](Tile& tile, const Selection& rows, Index number, bool /*first*/) {
    tile.forward(model.parameters.data(), first);
    if (scores) sums[number] = tile.score(feed, rows, objective_of(model, false), 0);
    if (first != output) tile.finish(output, nullptr);
    Index nan_rows = 0;
    for (Index i = 0; i < rows.size() && to.classes != nullptr; ++i) {
      to.classes[rows[i]] = likeliest_class(model, tile.outputs(last).row(i));
      nan_rows += to.classes[rows[i]] < 0 ? 1 : 0;
    }
    if (to.values.data != nullptr) {
      nan_rows = kernels::scatter(tile.outputs(last), rows.size(), model.output_scaling,
                                  to.values.from(rows[0]));
    }
    if (nan_rows > 0) failed += nan_rows;
  };
  for_each_tile(feed, Selection::first(feed.rows.count), scores ? Purpose::score : Purpose::predict,
                threads, predict_tile);
  if (scores) *to.loss_sum = std::accumulate(sums.begin(), sums.end(), 0.0);
  return failed;
}

double sum_losses(const Feed& feed, const Selection& rows, const float* parameters,
                  const kernels::Objective& objective, Index threads) {
  std::vector<double> sums(tile_count(feed.model.topology, rows.size()));
  for_each_tile(feed, rows, Purpose::score, threads,
                [&](Tile& tile, const Selection& some, Index number, bool /*first*/) {
                  tile.forward(parameters, activation_before_loss(feed.model));
                  sums[number] = tile.score(feed, some, objective, 0);
                });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

Index differentiate(const Feed& feed, const ArrayView& vectors, const MutableArray& values,
                    const MutableArray& derivatives) {
  const Model& model = feed.model;
  const Index last = std::ssize(model.topology.layers()) - 1;
  std::atomic<Index> failed{0};
  for_each_tile(
      feed, Selection::first(feed.rows.count), Purpose::differentiate, 0,
      [&](Tile& tile, const Selection& rows, Index /*number*/, bool first) {
        tile.forward(model.parameters.data(), model.topology.layers()[last].activation);
        if (values.data != nullptr)
          kernels::scatter(tile.outputs(last), rows.size(), model.output_scaling,
                           values.from(rows[0]));
        failed +=
            derivatives.type == MLP_FLOAT32
                ? differentiate_tile<float>(model, tile, rows[0], !first, vectors, derivatives)
                : differentiate_tile<double>(model, tile, rows[0], !first, vectors, derivatives);
      });
  return failed;
}

}  // namespace mlp::engine
