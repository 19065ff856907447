#include "engine/step.hpp"

#include "core/random.hpp"
#include "engine/optimizer.hpp"
#include "engine/reduction.hpp"

namespace mlp::engine {
namespace {

using kernels::Extent;

// Where a weight gradient goes.
enum class Sink {
  weights,    // plain descent: the deltas carry -rate, and the product adds into the weights
  optimizer,  // a block at a time, through scratch memory
  buffer,     // the row group's whole gradient
};

void clear(Extent extent, Matrix matrix) {
  for (Index row = 0; row < extent.rows; ++row)
    std::fill_n(matrix.row(row), padded(extent.columns), 0.0F);
}

class Stepper {
 public:
  Stepper(const Lesson& lesson, Classroom& room, const Member& member)
      : lesson_(lesson), room_(room), member_(member) {
    if (!needs_whole_gradient(lesson, plan_))
      sink_ = is_plain_descent(settings_) ? Sink::weights : Sink::optimizer;
  }

  Outcome run() {
    Outcome outcome;
    for (step_ = lesson_.steps.begin; step_ < lesson_.steps.end && outcome.halt == Halt::none;
         ++step_) {
      take_step(outcome);
    }
    return outcome;
  }

 private:
  // One share's place in the grid.
  struct Seat {
    Tile& tile;
    Index share;
    Index row_group;
    Index unit_group;
  };

  template <class Work>
  void each(const Work& work) const {
    member_.for_each_share([&](Index share) {
      const Index row_group = plan_.row_groups == 1 ? 0 : share / unit_groups_;
      work(Seat{room_.tiles[share], share, row_group, share - row_group * unit_groups_});
    });
  }

  [[nodiscard]] const Tile& peer(const Seat& seat, Index unit_group) const {
    return room_.tiles[seat.row_group * unit_groups_ + unit_group];
  }

  // The positions, in this process's part of a batch, of a row group's tile.
  [[nodiscard]] Range tile_range(Index batch_rows, Index row_group, Index tile) const {
    const Range rows = plan_.row_groups == 1 ? Range{0, batch_rows}
                                             : split(batch_rows, row_group, plan_.row_groups);
    return rows.chunk(rows.begin + tile * plan_.tile_rows, plan_.tile_rows);
  }

  [[nodiscard]] Selection tile_rows(const Selection& batch, Index row_group, Index tile) const {
    const Range range = tile_range(batch.size(), row_group, tile);
    return batch.chunk(range.begin, range.size());
  }

  void take_step(Outcome& outcome) {
    const Index batch_rows = lesson_.batches.size_of(step_);
    batch_ = lesson_.batches.local(step_);
    number_ = lesson_.steps_before + outcome.steps + 1;
    if (sink_ != Sink::weights) rule_ = update_rule(settings_, lesson_.rate, number_);
    const auto scale = static_cast<float>((sink_ == Sink::weights ? -lesson_.rate : 1) /
                                          static_cast<double>(batch_rows));

    for (tile_ = 0; tile_ < plan_.tiles; ++tile_) {
      forward();
      each([&](const Seat& seat) {
        const double loss = seat.tile.score(lesson_.feed, tile_rows(batch_, seat.row_group, tile_),
                                            objective_, scale);
        double& tally = room_.tallies[seat.share].loss;
        tally = tile_ == 0 ? loss : tally + loss;
      });
      // Every unit group has scored the whole batch, so all decide alike without a word.
      if (sink_ != Sink::buffer &&
          !outcome.admit(lesson_, batch_rows, room_.tallies[member_.first_share()].loss))
        return;
      for (Index layer = last_; layer >= 0; --layer) backward(layer);
    }
    if (sink_ == Sink::buffer)
      reduce_and_update(lesson_, room_, member_, rule_, batch_rows, outcome);
  }

  void forward() {
    each([&](const Seat& seat) {
      const Selection next = tile_ + 1 < plan_.tiles
                                 ? tile_rows(batch_, seat.row_group, tile_ + 1)
                                 : tile_rows(lesson_.batches.local(step_ + 1), seat.row_group, 0);
      seat.tile.load(lesson_.feed, tile_rows(batch_, seat.row_group, tile_), next);
    });
    for (Index layer = 0; layer <= last_; ++layer) forward(layer);
  }

  void forward(Index layer) {
    const Index columns = layers_[layer].outputs;
    const auto finish = [&](const Seat& seat, const float* with_bias) {
      seat.tile.activate(layer, layer == last_ ? last_activation_ : layers_[layer].activation,
                         with_bias);
      if (layer < last_ && settings_.dropout > 0 && lesson_.updates) drop_out(seat, layer);
    };
    if (!by_inputs(layer)) {
      each([&](const Seat& seat) {
        seat.tile.multiply_forward(layer, parameters_, seat.tile.outputs(layer));
        finish(seat, parameters_);
      });
      if (unit_groups_ == 1 || (layer < last_ && by_inputs(layer + 1))) return;
      return share_columns(layer, &Block::outputs, columns,
                           [&](const Tile& tile) { return tile.outputs(layer); });
    }
    each([&](const Seat& seat) {
      const Extent extent{seat.tile.rows(), columns};
      const Matrix partial = outbox(seat.tile, columns);
      if (seat.tile.block(layer).inputs.empty()) return clear(extent, partial);
      seat.tile.multiply_forward(layer, parameters_, partial);
      // Only its owner reads the bias, since it updates it without waiting for the others.
      if (seat.unit_group == 0)
        kernels::activate({}, extent, partial, parameters_ + layers_[layer].bias_offset, {});
    });
    exchange([&](const Seat& seat) {
      sum_outboxes(seat, columns, {0, columns}, seat.tile.outputs(layer));
      finish(seat, nullptr);
    });
  }

  void drop_out(const Seat& seat, Index layer) const {
    const Range own = seat.tile.block(layer).outputs;
    const kernels::Dropout dropout{
        static_cast<float>(settings_.dropout),
        Random(settings_.seed, Stream::dropout, number_, lesson_.rank * MLP_MAX_LAYERS + layer)
            .next(),
        tile_range(batch_.size(), seat.row_group, tile_).begin, own.begin};
    kernels::drop_out(dropout, {seat.tile.rows(), own.size()},
                      seat.tile.outputs(layer).from(0, own.begin),
                      seat.tile.slopes(layer).from(0, own.begin));
  }

  // Exchanges go through two outboxes in turn: by the time that one is written again, everyone
  // has passed the barrier of the other, so one barrier an exchange is enough.
  [[nodiscard]] Matrix outbox(const Tile& tile, Index columns) const {
    return tile.spare(1 + exchanges_ % 2, columns);
  }

  template <class Receive>
  void exchange(const Receive& receive) {
    member_.wait_for_all();
    each(receive);
    ++exchanges_;
  }

  void sum_outboxes(const Seat& seat, Index columns, Range range, Matrix to) const {
    const Matrix sum = to.from(0, range.begin);
    const auto part = [&](Index group) {
      return outbox(peer(seat, group), columns).from(0, range.begin);
    };
    for (Index group = 1; group < unit_groups_; ++group) {
      kernels::add_scaled({seat.tile.rows(), range.size()}, group == 1 ? part(0) : sum, 1,
                          part(group), sum);
    }
  }

  // Completes a matrix of which each unit group has the columns on one `side` of its block.
  template <class MatrixOf>
  void share_columns(Index layer, Range Block::*side, Index columns, const MatrixOf& matrix_of) {
    const auto copy = [&](const Seat& seat, Index owner, ConstMatrix from, Matrix to) {
      const Range range = plan_.division.block(topology_, layer, owner).*side;
      kernels::copy({seat.tile.rows(), range.size()}, from.from(0, range.begin),
                    to.from(0, range.begin));
    };
    each([&](const Seat& seat) {
      copy(seat, seat.unit_group, matrix_of(seat.tile), outbox(seat.tile, columns));
    });
    exchange([&](const Seat& seat) {
      for (Index group = 0; group < unit_groups_; ++group) {
        if (group != seat.unit_group)
          copy(seat, group, outbox(peer(seat, group), columns), matrix_of(seat.tile));
      }
    });
  }

  void backward(Index layer) {
    const Index inputs = layers_[layer].inputs;
    const bool partial = unit_groups_ > 1 && layer > 0 && !by_inputs(layer);
    each([&](const Seat& seat) {
      Tile& tile = seat.tile;
      const Block& block = tile.block(layer);
      find_deltas(seat, layer);
      // The deltas go back through the weights as they were before this step.
      const Matrix upstream = partial ? outbox(tile, inputs) : tile.upstream(inputs);
      if (partial && block.outputs.empty()) clear({tile.rows(), inputs}, upstream);
      if (layer > 0)
        tile.multiply_backward(layer, tile.slopes(layer), parameters_, tile_ > 0, upstream);
      if (!block.inputs.empty()) learn_weights(seat, layer);
    });
    if (partial) {
      exchange([&](const Seat& seat) {
        sum_outboxes(seat, inputs, seat.tile.block(layer - 1).outputs, seat.tile.upstream(inputs));
      });
    } else if (layer > 0 && by_inputs(layer - 1)) {
      share_columns(layer, &Block::inputs, inputs,
                    [&](const Tile& tile) { return tile.upstream(inputs); });
    }
  }

  // Turns the layer's slopes into its deltas, and learns its bias from them.
  void find_deltas(const Seat& seat, Index layer) const {
    const Tile& tile = seat.tile;
    const Range own = tile.block(layer).outputs;
    const Matrix deltas = tile.slopes(layer).from(0, own.begin);
    const ConstMatrix upstream = tile.upstream(layers_[layer].outputs).from(0, own.begin);
    if (by_inputs(layer) && seat.unit_group > 0)
      return kernels::chain({tile.rows(), own.size()}, upstream, deltas, deltas, nullptr);

    constexpr Index kScratchFloats = Tile::kGradientRows * kPanelWidth;
    for (Index first = 0; first < own.size(); first += kScratchFloats) {
      const Index count = padded(std::min(kScratchFloats, own.size() - first));
      const Index offset = layers_[layer].bias_offset + own.begin + first;
      float* const gradient =
          sink_ == Sink::optimizer ? tile.gradient_scratch() : destination(seat) + offset;
      if (!accumulates()) std::fill_n(gradient, count, 0.0F);
      kernels::chain({tile.rows(), count}, upstream.from(0, first), deltas.from(0, first),
                     deltas.from(0, first), gradient);
      if (sink_ == Sink::optimizer)
        kernels::update(rule_.for_biases(), {1, count}, {gradient, 0}, lesson_.learnable, offset,
                        0);
    }
  }

  void learn_weights(const Seat& seat, Index layer) const {
    Tile& tile = seat.tile;
    const Block& block = tile.block(layer);
    const Layer& shape = layers_[layer];
    const Operand inputs = tile.transposed_inputs(layer);
    Block::for_each_panel(block.outputs, [&](Index first, Index columns) {
      const ConstMatrix deltas = tile.slopes(layer).from(0, first);
      if (sink_ != Sink::optimizer) {
        const Matrix to = shape.weights(destination(seat), block.inputs.begin, first);
        if (tile.rows() == 0 && !accumulates()) clear({inputs.rows, columns}, to);
        return tile.multiplier().multiply(shape, inputs, deltas, columns, to, accumulates());
      }
      // With a few samples the block of the gradient should stay in L1; with many, the deltas.
      const Index block_rows = tile.rows() < kernels::kMaskBits ? 48 : Tile::kGradientRows;
      const Matrix scratch{tile.gradient_scratch(), padded(columns)};
      for (Index row = 0; row < inputs.rows; row += block_rows) {
        const Range rows = Range{0, inputs.rows}.chunk(row, block_rows);
        tile.multiplier().multiply(shape, inputs.with_rows(rows), deltas, columns, scratch, false);
        const Matrix weights = shape.weights(parameters_, block.inputs.begin + row, first);
        kernels::update(rule_, {rows.size(), padded(columns)}, scratch, lesson_.learnable,
                        weights.data - parameters_, weights.stride);
      }
    });
  }

  [[nodiscard]] bool by_inputs(Index layer) const {
    return unit_groups_ > 1 && plan_.division.by_inputs[layer];
  }
  [[nodiscard]] float* destination(const Seat& seat) const {
    return sink_ == Sink::weights ? parameters_ : room_.gradients[seat.row_group].data();
  }
  [[nodiscard]] bool accumulates() const { return sink_ == Sink::weights || tile_ > 0; }

  const Lesson& lesson_;
  Classroom& room_;
  const Member& member_;
  const Plan& plan_ = room_.plan;
  const Index unit_groups_ = plan_.division.groups;
  const Settings& settings_ = lesson_.feed.model.settings;
  const Topology& topology_ = lesson_.feed.model.topology;
  const std::vector<Layer>& layers_ = topology_.layers();
  const Index last_ = std::ssize(layers_) - 1;
  const kernels::Objective objective_ = objective_of(lesson_.feed.model, true);
  const Activation last_activation_ = activation_before_loss(lesson_.feed.model);
  float* const parameters_ = lesson_.learnable.values;
  Sink sink_ = Sink::buffer;

  Index step_ = 0;    // among the lesson's batches
  Index number_ = 0;  // among the optimizer's steps, from 1
  Index tile_ = 0;
  Index exchanges_ = 0;
  Selection batch_;
  UpdateRule rule_;
};

}  // namespace

bool needs_whole_gradient(const Lesson& lesson, const Plan& plan) {
  return plan.row_groups > 1 || plan.tiles > 1 || !lesson.updates || lesson.group_sum != nullptr ||
         lesson.feed.model.settings.clip > 0;
}

Outcome take_steps(const Lesson& lesson, Classroom& room, const Member& member) {
  return Stepper(lesson, room, member).run();
}

}  // namespace mlp::engine
