#include "engine/reduction.hpp"

namespace mlp::engine {
namespace {

class Reduction {
 public:
  Reduction(const Lesson& lesson, Classroom& room) : lesson_(lesson), room_(room) {}

  [[nodiscard]] Range slice(Index share) const {
    return split(size_, share, room_.plan.shares(), kLineFloats);
  }

  // The sum of the row groups' gradients over `range`: in `to`, unless there is only one.
  const float* sum(Range range, float* to) const {
    const float* total = room_.gradients.front().data() + range.begin;
    for (Index group = 1; group < room_.plan.row_groups; ++group) {
      kernels::add_scaled({1, range.size()}, {total, 0}, 1,
                          {room_.gradients[group].data() + range.begin, 0}, {to, 0});
      total = to;
    }
    return total;
  }

  // Calls visit(range, is weights) over a share's slice, in pieces that stay in L1.
  template <class Visit>
  void for_each_piece(Index share, const Visit& visit) const {
    constexpr Index kPieceFloats = 2048;
    const Range own = slice(share);
    for (const Range part : {Range{own.begin, std::min(own.end, weights_)},
                             Range{std::max(own.begin, weights_), own.end}}) {
      for (Index first = part.begin; first < part.end; first += kPieceFloats) {
        visit(part.chunk(first, kPieceFloats), first < weights_);
      }
    }
  }

  [[nodiscard]] double local_loss() const {
    double loss = 0;
    for (Index group = 0; group < room_.plan.row_groups; ++group)
      loss += room_.tallies[group * room_.plan.division.groups].loss;
    return loss;
  }

  // The loss travels behind the gradient, so that a step needs one message.
  double sum_over_group(const Member& member, double loss) const {
    member.wait_for_all();
    Buffer<float>& gradient = room_.gradients.front();
    if (member.leads()) {
      gradient[size_] = static_cast<float>(loss);
      room_.group_failed = !(*lesson_.group_sum)(gradient);
    }
    member.wait_for_all();
    return gradient[size_];
  }

  // PyTorch's clip_grad_norm_.
  [[nodiscard]] float clipping_factor(const Member& member, double limit) const {
    member.for_each_share([&](Index share) {
      const float* const gradient = room_.gradients.front().data() + slice(share).begin;
      room_.tallies[share].squared_norm = kernels::dot(gradient, gradient, slice(share).size());
    });
    member.wait_for_all();
    double squared_norm = 0;
    for (const Classroom::Tally& tally : room_.tallies) squared_norm += tally.squared_norm;
    return static_cast<float>(std::min(1.0, limit / (std::sqrt(squared_norm) + 1e-6)));
  }

 private:
  const Lesson& lesson_;
  Classroom& room_;
  const Index size_ = lesson_.feed.model.topology.storage_size();
  const Index weights_ = lesson_.feed.model.topology.weight_storage_size();
};

}  // namespace

void reduce_and_update(const Lesson& lesson, Classroom& room, const Member& member, UpdateRule rule,
                       Index batch_rows, Outcome& outcome) {
  const Reduction reduction(lesson, room);
  const double clip = lesson.feed.model.settings.clip;
  float* const whole = room.gradients.front().data();
  member.wait_for_all();
  double loss = reduction.local_loss();

  const bool sums_first = !lesson.updates || lesson.group_sum != nullptr || clip > 0;
  if (sums_first) {
    member.for_each_share([&](Index share) {
      reduction.for_each_piece(
          share, [&](Range piece, bool /*weights*/) { reduction.sum(piece, whole + piece.begin); });
    });
  }
  if (lesson.group_sum != nullptr) loss = reduction.sum_over_group(member, loss);

  if (lesson.group_sum != nullptr && room.group_failed) {
    outcome.halt = Halt::group_failed;
  } else if (outcome.admit(lesson, batch_rows, loss) && lesson.updates) {
    if (clip > 0) rule.gradient_scale = reduction.clipping_factor(member, clip);
    member.for_each_share([&](Index share) {
      reduction.for_each_piece(share, [&](Range piece, bool weights) {
        const float* const gradient =
            sums_first ? whole + piece.begin
                       : reduction.sum(piece, room.tiles[share].gradient_scratch());
        kernels::update(weights ? rule : rule.for_biases(), {1, piece.size()}, {gradient, 0},
                        lesson.learnable, piece.begin, 0);
      });
    });
  }
  member.wait_for_all();
}

}  // namespace mlp::engine
