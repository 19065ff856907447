#include "engine/unit_split.hpp"

namespace mlp::engine::inline MLP_REAL {

const Pass& UnitSplit::peer(const Worker& worker, Index unit_group) const {
  return workspace_.passes[worker.row_group * partition_.groups + unit_group];
}

// Exchanges go through two outboxes in turn: by the time that one is written again, everyone has
// passed the barrier of the other, so one barrier an exchange is enough.
Matrix UnitSplit::outbox(const Pass& pass, Index columns) const {
  return pass.outbox(exchanges_ % 2, columns);
}

void UnitSplit::exchange(const auto& receive) {
  member_.wait_for_all();
  each(receive);
  ++exchanges_;
}

void UnitSplit::sum_outboxes(const Worker& worker, Index columns, Range range, Matrix to) const {
  const Matrix sum = to.from(0, range.begin);
  const auto part = [&](Index group) {
    return outbox(peer(worker, group), columns).from(0, range.begin);
  };
  for (Index group = 1; group < partition_.groups; ++group)
    kernels::add_scaled({worker.pass.rows(), range.size()}, group == 1 ? part(0) : sum, 1,
                        part(group), sum);
}

// Completes a matrix of which each unit group has the columns on one `side` of its block.
void UnitSplit::complete_columns(Index node, Range Block::*side, Index columns,
                                 const auto& matrix_of) {
  const auto copy = [&](const Worker& worker, Index owner, ConstMatrix from, Matrix to) {
    const Range range = partition_.block(graph_, node - 1, owner).*side;
    kernels::copy({worker.pass.rows(), range.size()}, from.from(0, range.begin),
                  to.from(0, range.begin));
  };
  each([&](const Worker& worker) {
    copy(worker, worker.unit_group, matrix_of(worker.pass), outbox(worker.pass, columns));
  });
  exchange([&](const Worker& worker) {
    for (Index group = 0; group < partition_.groups; ++group) {
      if (group != worker.unit_group)
        copy(worker, group, outbox(peer(worker, group), columns), matrix_of(worker.pass));
    }
  });
}

void UnitSplit::forward(bool link) {
  for (Index node = 1; node <= graph_.last(); ++node) {
    const Index columns = graph_[node].width;
    if (!by_inputs(node)) {
      each([&](const Worker& worker) {
        worker.pass.multiply_forward(node, worker.pass.values(node));
        worker.pass.activate(node, link, true);
      });
      if (node == graph_.last() || !by_inputs(node + 1))
        complete_columns(node, &Block::outputs, columns,
                         [&](const Pass& pass) { return pass.values(node); });
      continue;
    }
    each([&](const Worker& worker) {
      const kernels::Extent extent{worker.pass.rows(), columns};
      const Matrix partial = outbox(worker.pass, columns);
      if (worker.pass.block(node).inputs.empty()) return clear(extent, partial);
      worker.pass.multiply_forward(node, partial);
      // Only its owner reads the bias, since it updates it without waiting for the others.
      const ConstMatrix bias{workspace_.trainable.values + graph_[node].layer.bias_offset, 0};
      if (worker.unit_group == 0) kernels::add_scaled(extent, partial, 1, bias, partial);
    });
    exchange([&](const Worker& worker) {
      sum_outboxes(worker, columns, {0, columns}, worker.pass.values(node));
      worker.pass.activate(node, link, false);
    });
  }
}

void UnitSplit::backward(const std::function<GradientSink(Index row_group)>& sink_of) {
  for (Index node = graph_.last(); node > 0; --node) {
    const Index inputs = graph_[node].layer.inputs;
    const bool is_partial = node > 1 && !by_inputs(node);
    const auto upstream = [&](const Pass& pass) { return pass.adjoints(kOuter, node - 1); };
    each([&](const Worker& worker) {
      Pass& pass = worker.pass;
      const GradientSink sink = sink_of(worker.row_group);
      pass.find_deltas(node, kOuter, by_inputs(node) && worker.unit_group > 0 ? nullptr : &sink);
      const Matrix to = is_partial ? outbox(pass, inputs) : upstream(pass);
      if (is_partial && pass.block(node).outputs.empty()) clear({pass.rows(), inputs}, to);
      if (node > 1) pass.multiply_backward(node, kOuter, to, false);
      if (!pass.block(node).inputs.empty()) pass.learn_weights(node, sink);
    });
    if (is_partial) {
      exchange([&](const Worker& worker) {
        sum_outboxes(worker, inputs, worker.pass.block(node - 1).outputs, upstream(worker.pass));
      });
    } else if (node > 1 && by_inputs(node - 1)) {
      complete_columns(node, &Block::inputs, inputs, upstream);
    }
  }
}

}  // namespace mlp::engine::inline MLP_REAL
