// A trainer's work on one batch of the host's.
#include "engine/optimizer.hpp"
#include "train/defaults.hpp"
#include "train/trainer.hpp"

namespace mlp::train {
namespace {

const Schema& or_unnamed(const Schema* schema) {
  static const Schema unnamed;
  return schema == nullptr ? unnamed : *schema;
}

void widen_range(Model& model, const ArrayView& inputs, const Selection& rows) {
  double* const minimum = model.input_minimum.data();
  double* const maximum = model.input_maximum.data();
  with_type(inputs.type, [&]<class T>(T) {
    for (Index index = 0; index < rows.size(); ++index) {
      const T* const row = inputs.row<T>(rows[index]);
      for (Index i = 0; i < inputs.columns; ++i) {
        const auto value = static_cast<double>(row[i]);
        minimum[i] = value < minimum[i] ? value : minimum[i];
        maximum[i] = value > maximum[i] ? value : maximum[i];
      }
    }
  });
}

}  // namespace

// Returns the rows over the whole group.
Index Trainer::bind_batch(const Schema* schema, const Rows& batch) {
  if (!group_is_aligned_) align_group();
  if (model_.settings.class_weights.balanced) {
    fail(MLP_ERROR_ARGUMENT, "one batch cannot tell balanced class_weights: give them as numbers");
  }
  weighting_.classes = model_.settings.class_weights.given;
  binding_ = bind(shape_of(model_), {or_unnamed(schema), batch.features.columns,
                                     batch.targets.columns, batch.classes});
  if (schema == nullptr) binding_.features = {};
  check_answers({model_, or_unnamed(schema), binding_, batch});
  if (!binding_.features.is_direct())
    encoded_.resize(engine::kEncodedRows * model_.topology.inputs());
  const Index total = group_.sum(batch.count);
  if (total == 0) fail(MLP_ERROR_DATA, "the batch has no rows");
  return total;
}

// A NaN among the features always reaches the loss, so only then are they searched.
void Trainer::explain_bad_loss(const Schema* schema, const Rows& batch) const {
  check_features({model_, or_unnamed(schema), binding_, batch});
  group_.agree();  // the bad features may be another process's
  fail(MLP_ERROR_DIVERGED,
       "training diverged: the loss of this batch is not finite. Lower the learning rate, or scale "
       "the data");
}

void Trainer::freeze_scaling() {
  if (!model_.scaling_is_final[MLP_INPUTS]) model_.settings.scale = ScaleMethod::none;
  if (!model_.scaling_is_final[MLP_OUTPUTS]) model_.settings.target_scale = ScaleMethod::none;
  model_.scaling_is_final = {true, true};
}

double Trainer::step(const Schema* schema, const Rows& batch) {
  const Settings& settings = model_.settings;
  if (settings.optimizer == Optimizer::lbfgs)
    fail(MLP_ERROR_ARGUMENT, "the optimizer lbfgs takes no single steps");
  const auto awaits_fit = [&](mlp_side side, std::optional<ScaleMethod> method) {
    return !model_.scaling_is_final[side] &&
           method.value_or(ScaleMethod::none) != ScaleMethod::none;
  };
  if (awaits_fit(MLP_INPUTS, settings.scale) || awaits_fit(MLP_OUTPUTS, settings.target_scale)) {
    fail(MLP_ERROR_ARGUMENT,
         "a step cannot fit the scaling that the options ask for: call mlp_trainer_fit_scaling "
         "first");
  }
  const Index total = bind_batch(schema, batch);
  unsettle(model_.settings);
  TrainingState& state = model_.state;
  const engine::Feed feed{model_, binding_, batch, &weighting_};
  const Selection rows = Selection::first(batch.count);
  engine::Lesson lesson{feed,
                        {rows, total, total},
                        {0, 1},
                        engine::attach_optimizer(settings, model_.parameters, state)};
  lesson.rate = settings.lr ? *settings.lr : usual_rate(model_);
  lesson.steps_before = state.steps;
  const engine::Outcome outcome = teach(lesson);
  if (outcome.halt != engine::Halt::none) explain_bad_loss(schema, batch);

  ++state.steps;
  state.latest.clear();
  freeze_scaling();
  engine::for_each_encoded(binding_.features, batch.features, rows, encoded_.data(),
                           [&](const ArrayView& inputs, const Selection& some, Index /*first*/) {
                             widen_range(model_, inputs, some);
                           });
  return outcome.loss_sum / static_cast<double>(total);
}

double Trainer::gradient(const Dataset& batch, float* values) {
  const Rows& rows = batch.rows;
  const Index total = bind_batch(&batch.schema, rows);
  Parameters sum(model_.parameters.size());
  const double loss = add_gradient({model_, binding_, rows, &weighting_},
                                   Selection::first(rows.count), total, model_.parameters, sum);
  if (std::isinf(loss)) explain_bad_loss(&batch.schema, rows);
  const double penalty = add_penalty(model_.parameters, sum);
  model_.topology.read(sum, values);
  return loss + penalty;
}

}  // namespace mlp::train
