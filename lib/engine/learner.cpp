#include "engine/learner.hpp"

#include "engine/host_gradient.hpp"
#include "engine/jacobian.hpp"
#include "engine/optimizer.hpp"
#include "engine/reduction.hpp"
#include "engine/row_steps.hpp"
#include "engine/step.hpp"
#include "kernels/machine.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

class RealLearner final : public Learner {
 public:
  explicit RealLearner(std::optional<Plan> plan) : given_plan_(plan) {}

  void prepare(const StepRequest& request) override {
    workspace_.trainable = attach_optimizer(request);
    takes_row_steps_ = !given_plan_ && suits_row_steps(request);
    if (takes_row_steps_) return;
    const Graph& graph = request.source.network.graph;
    const Settings& settings = request.settings;
    const bool derivatives = counts_derivatives(request.source, request.objective);
    const bool soap = request.state != nullptr && settings.optimizer == Optimizer::soap;
    const Conditions conditions{graph.identity(),
                                request.batches.most_local(),
                                thread_limit(settings.threads),
                                optimizer_arrays(settings),
                                Routing::of(settings.engine),
                                request.source.encodes(),
                                derivatives,
                                soap,
                                settings.dropout > 0 && request.state != nullptr};
    if (conditions != prepared_) plan(request.source.network, conditions);

    const Plan& plan = workspace_.plan;
    workspace_.needs_whole_gradient = plan.row_groups > 1 || plan.tiles > 1 ||
                                      request.state == nullptr || request.group != nullptr ||
                                      settings.clip > 0 || derivatives || soap ||
                                      graph.has(MLP_NODE_LAYER_NORM);
    if (workspace_.needs_whole_gradient) make_room_for_gradients(graph, plan.row_groups);
    attach_soap(request, plan.workers());
  }

  Outcome run(const StepRequest& request) override {
    if (takes_row_steps_) return take_row_steps(request);
    Outcome outcome;
    run_team(workspace_.plan.workers(), [&](const Member& member) {
      const Outcome own = take_steps(request, workspace_, member);
      if (member.leads()) outcome = own;
    });
    return outcome;
  }

  [[nodiscard]] const Parameters& gradient() const override { return workspace_.gradients.front(); }

  void update(const StepRequest& request, const Parameters& gradient) override {
    workspace_.trainable = attach_optimizer(request);
    attach_soap(request, 1);
    const Index step = request.state->steps + 1;
    run_team(1, [&](const Member& /*member*/) {
      update_all(request.source.network.graph, workspace_, gradient.data<Real>(),
                 update_rule(request.settings, request.rate, step), step);
    });
  }

  void add_host_gradient(const BatchSource& source, const HostAdjoints& adjoints,
                         Execution execution, Parameters& total) override {
    host_gradient_.add(source, adjoints, execution, total);
  }

  [[nodiscard]] std::string describe(const Network& network) const override {
    if (!takes_row_steps_ && prepared_.graph != network.graph.identity()) return "";
    std::string text = (takes_row_steps_ ? Plan{1, 1, {}, 1, 1} : workspace_.plan).describe();
    for (const Index node : network.graph.layers()) {
      unsigned kernels = 0;
      for (const Pass& pass : workspace_.passes)
        kernels |= takes_row_steps_ ? 0 : pass.kernels_used(node);
      text +=
          concat("; ", network.graph[node].layer.inputs, "x", network.graph[node].width, " ",
                 takes_row_steps_ ? "single-row" : describe_kernels(kernels, network.precision()));
    }
    return text;
  }

 private:
  // All that the plan and the passes depend on.
  struct Conditions {
    Index graph = 0;
    Index batch = 0;
    Index threads = 0;
    Index optimizer_arrays = 0;
    Routing routing = {};
    bool encodes = false;
    bool derivatives = false;
    bool soap = false;
    bool drops_out = false;

    bool operator==(const Conditions&) const = default;
  };

  void plan(const Network& network, const Conditions& conditions) {
    const Graph& graph = network.graph;
    prepared_ = {};
    const Workload workload{
        graph,
        network.precision(),
        kernels::l2_cache_bytes(),
        kernels::simd_lanes(),
        conditions.derivatives ? jacobian_passes(graph, std::ssize(graph.members())) : 0,
        conditions.optimizer_arrays,
        !conditions.derivatives && !conditions.soap};
    const Plan& plan = workspace_.plan =
        given_plan_ ? *given_plan_ : plan_training(workload, conditions.batch, conditions.threads);
    PassSpec spec{plan.tile_rows, conditions.routing, conditions.encodes,
                  conditions.derivatives ? 2 : 1};
    spec.has_tangents = spec.reaches_inputs = spec.scores_derivatives = conditions.derivatives;
    spec.scores = spec.trains = true;
    spec.keeps_transposed = plan.tiles > 1 || conditions.derivatives;
    spec.drops_out = conditions.drops_out;
    workspace_.passes.resize(plan.workers());
    workspace_.tallies.resize(plan.workers());
    for (Index worker = 0; worker < plan.workers(); ++worker)
      workspace_.passes[worker].prepare(network, spec, plan.partition,
                                        worker % plan.partition.groups);
    if (conditions.graph != gradients_for_) workspace_.gradients.clear();
    prepared_ = conditions;
  }

  void make_room_for_gradients(const Graph& graph, Index count) {
    gradients_for_ = graph.identity();
    while (std::ssize(workspace_.gradients) < count)
      workspace_.gradients.emplace_back(kPrecision, graph.storage_size() + kLineValues);
  }

  void attach_soap(const StepRequest& request, Index workers) {
    if (request.state == nullptr || request.settings.optimizer != Optimizer::soap)
      return workspace_.soap.reset();
    const Graph& graph = request.source.network.graph;
    if (!workspace_.soap || !workspace_.soap->suits(graph, workers))
      workspace_.soap.emplace(graph, workers);
    workspace_.soap->attach(*request.state);
  }

  static constexpr Precision kPrecision = kIsFloat64 ? Precision::float64 : Precision::float32;

  std::optional<Plan> given_plan_;
  Workspace workspace_;
  HostGradient host_gradient_;
  Conditions prepared_;
  Index gradients_for_ = 0;
  bool takes_row_steps_ = false;
};

}  // namespace

std::unique_ptr<Learner> make_learner(std::optional<Plan> plan) {
  return std::make_unique<RealLearner>(plan);
}

}  // namespace mlp::engine::inline MLP_REAL
