#include "engine/reduction.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

// Calls visit(range, is weights) over `slice`, in pieces that stay in L1.
template <class Visit>
void for_each_piece(const Graph& graph, Range slice, const Visit& visit) {
  constexpr Index kPieceValues = 8192 / sizeof(Real);
  const Index weights = graph.weight_storage_size();
  for (const Range part : {Range{slice.begin, std::min(slice.end, weights)},
                           Range{std::max(slice.begin, weights), slice.end}}) {
    for (Index first = part.begin; first < part.end; first += kPieceValues)
      visit(part.chunk(first, kPieceValues), first < weights);
  }
}

// gradient_of(range) gives the gradient there.
template <class GradientOf>
void update_slice(const Graph& graph, const Workspace& workspace, Range slice,
                  const UpdateRule& rule, const GradientOf& gradient_of) {
  for_each_piece(graph, slice, [&](Range piece, bool weights) {
    kernels::update(weights ? rule : rule.for_biases(), {1, piece.size()}, {gradient_of(piece), 0},
                    workspace.trainable, piece.begin, 0);
  });
}

class Reduction {
 public:
  Reduction(const StepRequest& request, Workspace& workspace, const Member& member)
      : request_(request), workspace_(workspace), member_(member) {}

  [[nodiscard]] double local_loss() const {
    double loss = 0;
    for (Index group = 0; group < plan_.row_groups; ++group)
      loss += workspace_.tallies[group * plan_.partition.groups].loss;
    return loss;
  }

  void sum_row_groups() const {
    member_.for_each_share([&](Index worker) {
      for_each_piece(graph_, slice(worker),
                     [&](Range piece, bool /*weights*/) { sum(piece, whole_ + piece.begin); });
    });
  }

  // The loss travels behind the gradient, so that a step needs one message.
  [[nodiscard]] double sum_over_group(double loss) const {
    as_leader([&] {
      whole_[size_] = static_cast<Real>(loss);
      return request_.group->try_sum(std::span(whole_, size_ + kLineValues));
    });
    return whole_[size_];
  }

  // PyTorch's clip_grad_norm_. The processes of a group may differ in their threads, so there the
  // norm is not summed in slices.
  [[nodiscard]] double clipping_factor(double limit) const {
    double squared_norm = 0;
    if (request_.group != nullptr) {
      squared_norm = kernels::dot(whole_, whole_, size_);
    } else {
      member_.for_each_share([&](Index worker) {
        const Real* const gradient = whole_ + slice(worker).begin;
        workspace_.tallies[worker].squared_norm =
            kernels::dot(gradient, gradient, slice(worker).size());
      });
      member_.wait_for_all();
      for (const Workspace::Tally& tally : workspace_.tallies) squared_norm += tally.squared_norm;
    }
    return std::min(1.0, limit / (std::sqrt(squared_norm) + 1e-6));
  }

  void update(const UpdateRule& rule, Index step, bool is_summed) const {
    if (workspace_.soap) member_.wait_for_all();  // its layers cut across the slices
    member_.for_each_share([&](Index worker) {
      if (workspace_.soap)
        return workspace_.soap->update(worker, whole_, workspace_.trainable.values, rule, step);
      update_slice(graph_, workspace_, slice(worker), rule, [&](Range piece) {
        return is_summed ? whole_ + piece.begin
                         : sum(piece, workspace_.passes[worker].gradient_scratch());
      });
    });
  }

  void take_weights_of_rank_0() const {
    as_leader([&] {
      const std::span weights(workspace_.trainable.values, size_);
      if (request_.group->rank() > 0) std::fill(weights.begin(), weights.end(), Real{0});
      return request_.group->try_sum(weights);
    });
  }

 private:
  [[nodiscard]] Range slice(Index worker) const {
    return split(size_, worker, plan_.workers(), kLineValues);
  }

  // The sum of the row groups' gradients over `range`: in `to`, unless there is only one.
  const Real* sum(Range range, Real* to) const {
    const Real* total = whole_ + range.begin;
    for (Index group = 1; group < plan_.row_groups; ++group) {
      kernels::add_scaled({1, range.size()}, {total, 0}, 1,
                          {workspace_.gradients[group].data<Real>() + range.begin, 0}, {to, 0});
      total = to;
    }
    return total;
  }

  // Only the thread that called libmlp may talk to the other processes.
  void as_leader(const auto& exchange) const {
    member_.wait_for_all();
    if (member_.leads()) workspace_.group_failed = !exchange();
    member_.wait_for_all();
  }

  const StepRequest& request_;
  Workspace& workspace_;
  const Member& member_;
  const Plan& plan_ = workspace_.plan;
  const Graph& graph_ = request_.source.network.graph;
  const Index size_ = graph_.storage_size();
  Real* const whole_ = workspace_.gradients.front().data<Real>();
};

}  // namespace

void reduce_and_update(const StepRequest& request, Workspace& workspace, const Member& member,
                       UpdateRule rule, Index step, Index batch_rows, Outcome& outcome) {
  const Reduction reduction(request, workspace, member);
  const double clip = request.settings.clip;
  const bool in_group = request.group != nullptr;
  const bool updates = request.state != nullptr;
  member.wait_for_all();
  double loss = reduction.local_loss();
  const bool sums_first = !updates || in_group || clip > 0 || workspace.soap;
  if (sums_first) reduction.sum_row_groups();
  if (in_group) loss = reduction.sum_over_group(loss);

  const auto group_failed = [&] { return in_group && workspace.group_failed; };
  if (!group_failed() && outcome.admit(request, batch_rows, loss) && updates) {
    if (clip > 0) rule.gradient_scale = reduction.clipping_factor(clip);
    reduction.update(rule, step, sums_first);
    if (in_group && request.group->rounds_differently()) reduction.take_weights_of_rank_0();
  }
  if (group_failed()) outcome.halt = Halt::group_failed;
  member.wait_for_all();
}

void update_all(const Graph& graph, Workspace& workspace, const Real* gradient,
                const UpdateRule& rule, Index step) {
  if (workspace.soap)
    return workspace.soap->update(0, gradient, workspace.trainable.values, rule, step);
  update_slice(graph, workspace, {0, graph.storage_size()}, rule,
               [&](Range piece) { return gradient + piece.begin; });
}

}  // namespace mlp::engine::inline MLP_REAL
