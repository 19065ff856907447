#include "capi/handles.hpp"
#include "model/create.hpp"

using namespace mlp;
using namespace mlp::capi;

namespace {

const Node& layer_of(const mlp_model* model, Index layer) {
  const Graph& graph = network_of(model).graph;
  return graph[item(graph.layers(), layer, "layer")];
}

const History& history_of(const mlp_model* model) {
  return deref(model, "model").training->history;
}

}  // namespace

mlp_status mlp_model_create(int64_t inputs, int64_t outputs, const mlp_options* options,
                            mlp_model** model) {
  return create(model, [&] {
    return create_model(inputs, outputs, or_none(options).over(default_settings()));
  });
}

mlp_status mlp_model_create_for(const mlp_dataset* dataset, const mlp_options* options,
                                mlp_model** model) {
  return create(model, [&] {
    return create_model(deref(dataset, "dataset"), or_none(options).over(default_settings()));
  });
}

mlp_status mlp_model_create_from_graph(const mlp_graph* graph, const mlp_options* options,
                                       mlp_model** model) {
  return create(model, [&] {
    return create_model(deref(unwrap(graph), "graph"), or_none(options).over(default_settings()));
  });
}

mlp_status mlp_model_create_ensemble(const mlp_model* const* members, int64_t count,
                                     mlp_model** model) {
  return create(model, [&] {
    check_size(count, 1, MLP_MAX_LAYERS, "the number of members");
    std::vector<const Model*> list(count);
    for (Index i = 0; i < count; ++i)
      list[i] = non_null(non_null(members, "members")[i], "a member");
    return create_ensemble(list);
  });
}

mlp_status mlp_model_copy(const mlp_model* model, mlp_model** copy) {
  return create(copy, [&] { return deref(model, "model"); });
}

void mlp_model_free(mlp_model* model) { delete model; }

mlp_status mlp_model_set_precision(mlp_model* model, const char* precision) {
  return guarded([&] {
    deref(model, "model").set_precision(parse_name<Precision>(non_null(precision, "precision")));
  });
}

const mlp_graph* mlp_model_graph(const mlp_model* model) {
  return accessor([&] { return reinterpret_cast<const mlp_graph*>(&network_of(model).graph); });
}

int64_t mlp_model_members(const mlp_model* model) {
  return accessor([&] { return std::ssize(network_of(model).graph.members()); });
}

int64_t mlp_model_inputs(const mlp_model* model) {
  return accessor([&] { return network_of(model).inputs(); });
}

int64_t mlp_model_outputs(const mlp_model* model) {
  return accessor([&] { return network_of(model).outputs(); });
}

int64_t mlp_model_classes(const mlp_model* model) {
  return accessor([&] { return network_of(model).classes(); });
}

int64_t mlp_model_layers(const mlp_model* model) {
  return accessor([&] { return std::ssize(network_of(model).graph.layers()); });
}

int64_t mlp_model_layer_inputs(const mlp_model* model, int64_t layer) {
  return accessor([&] { return layer_of(model, layer).layer.inputs; });
}

int64_t mlp_model_layer_outputs(const mlp_model* model, int64_t layer) {
  return accessor([&] { return layer_of(model, layer).width; });
}

const char* mlp_model_layer_activation(const mlp_model* model, int64_t layer) {
  thread_local std::string text;
  return accessor([&] { return (text = layer_of(model, layer).activation.name()).c_str(); });
}

const char* mlp_model_option(const mlp_model* model, const char* name) {
  thread_local std::string text;
  return accessor([&] {
    text = option_text(find_option(non_null(name, "name")).get(deref(model, "model").settings()));
    return text.c_str();
  });
}

const mlp_schema* mlp_model_schema(const mlp_model* model) {
  return accessor([&] { return wrap(&network_of(model).schema); });
}

mlp_status mlp_model_set_schema(mlp_model* model, const mlp_schema* schema) {
  return guarded(
      [&] { deref(model, "model").network.set_schema(deref(unwrap(schema), "schema")); });
}

int64_t mlp_model_epochs(const mlp_model* model) {
  return accessor([&] { return history_of(model).epochs(); });
}

int64_t mlp_model_best_epoch(const mlp_model* model) {
  return accessor([&] { return history_of(model).best_epoch; });
}

const char* mlp_model_stop_reason(const mlp_model* model) {
  return accessor([&] { return name_of(history_of(model).stop_reason).data(); });
}

const char* mlp_model_trials(const mlp_model* model) {
  return accessor([&] { return history_of(model).trials.c_str(); });
}

mlp_status mlp_model_get_held_out_loss(const mlp_model* model, double* loss) {
  return guarded([&] { deref(loss, "loss") = history_of(model).held_out_loss; });
}

mlp_status mlp_model_get_history(const mlp_model* model, const char* name, double* values,
                                 int64_t epochs) {
  return guarded([&] {
    const History& history = history_of(model);
    check_count(epochs, history.epochs(), "epochs");
    std::vector<std::string_view> names;
    std::vector<std::span<const double>> series;
    History::for_each_series(history, [&](const char* known, const std::vector<double>& numbers) {
      names.emplace_back(known);
      series.emplace_back(numbers);
    });
    copy_out(series[find_name(names, non_null(name, "name"))], values, "values");
  });
}
