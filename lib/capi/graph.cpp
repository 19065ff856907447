#include "capi/handles.hpp"

using namespace mlp;
using namespace mlp::capi;

namespace {

mlp_status append(mlp_graph* graph, int64_t* number, const auto& make_node) {
  return guarded([&] {
    if (number != nullptr) *number = -1;
    Graph& own = deref(unwrap(graph), "graph");
    const Index appended = own.append(make_node());
    if (number != nullptr) *number = appended;
  });
}

Activation parse_or_identity(const char* name) {
  return name == nullptr ? Activation{} : Activation::parse(name);
}

std::vector<Index> list_of(const int64_t* numbers, Index count, const char* name) {
  check_size(count, 1, MLP_MAX_WIDTH, "count");
  return {non_null(numbers, name), numbers + count};
}

const Node& node_of(const mlp_graph* graph, Index node) {
  return item(deref(unwrap(graph), "graph").nodes(), node, "node");
}

}  // namespace

mlp_status mlp_graph_create(int64_t inputs, mlp_graph** graph) {
  return guarded([&] {
    deref(graph, "the address for the new handle") = nullptr;
    *graph = reinterpret_cast<mlp_graph*>(std::make_unique<Graph>(inputs).release());
  });
}

void mlp_graph_free(mlp_graph* graph) { delete unwrap(graph); }

mlp_status mlp_graph_dense(mlp_graph* graph, int64_t source, int64_t units, const char* activation,
                           int64_t* node) {
  return append(graph, node, [&] {
    return Node{MLP_NODE_DENSE, {source}, units, parse_or_identity(activation)};
  });
}

mlp_status mlp_graph_activation(mlp_graph* graph, int64_t source, const char* activation,
                                int64_t* node) {
  return append(graph, node, [&] {
    return Node{MLP_NODE_ACTIVATION, {source}, 0, parse_or_identity(activation)};
  });
}

mlp_status mlp_graph_add(mlp_graph* graph, int64_t first, int64_t second, double factor,
                         int64_t* node) {
  return append(graph, node, [&] { return Node{MLP_NODE_ADD, {first, second}, 0, {}, factor}; });
}

mlp_status mlp_graph_multiply(mlp_graph* graph, int64_t first, int64_t second, int64_t* node) {
  return append(graph, node, [&] { return Node{MLP_NODE_MULTIPLY, {first, second}}; });
}

mlp_status mlp_graph_affine(mlp_graph* graph, int64_t source, const double* scale,
                            const double* shift, int64_t width, int64_t* node) {
  return append(graph, node, [&] {
    check_size(width, 1, MLP_MAX_WIDTH, "the width");
    const auto or_all = [&](const double* values, double otherwise) {
      return values == nullptr ? std::vector(width, otherwise)
                               : std::vector(values, values + width);
    };
    return Node{MLP_NODE_AFFINE, {source}, 0, {}, 0, or_all(scale, 1), or_all(shift, 0)};
  });
}

mlp_status mlp_graph_select(mlp_graph* graph, int64_t source, const int64_t* columns, int64_t count,
                            int64_t* node) {
  return append(graph, node, [&] {
    return Node{MLP_NODE_SELECT, {source}, 0, {}, 0, {}, {}, list_of(columns, count, "columns")};
  });
}

mlp_status mlp_graph_concatenate(mlp_graph* graph, const int64_t* sources, int64_t count,
                                 int64_t* node) {
  return append(graph, node, [&] {
    return Node{MLP_NODE_CONCATENATE, list_of(sources, count, "sources")};
  });
}

mlp_status mlp_graph_layer_norm(mlp_graph* graph, int64_t source, double epsilon, int64_t* node) {
  return append(graph, node, [&] { return Node{MLP_NODE_LAYER_NORM, {source}, 0, {}, epsilon}; });
}

int64_t mlp_graph_nodes(const mlp_graph* graph) {
  return accessor([&] { return deref(unwrap(graph), "graph").size(); });
}

int mlp_graph_node_kind(const mlp_graph* graph, int64_t node) {
  return accessor([&] { return static_cast<int>(node_of(graph, node).kind); });
}

int64_t mlp_graph_node_width(const mlp_graph* graph, int64_t node) {
  return accessor([&] { return node_of(graph, node).width; });
}

int64_t mlp_graph_node_sources(const mlp_graph* graph, int64_t node) {
  return accessor([&] { return std::ssize(node_of(graph, node).sources); });
}

int64_t mlp_graph_node_source(const mlp_graph* graph, int64_t node, int64_t index) {
  return accessor([&] { return item(node_of(graph, node).sources, index, "source"); });
}

int64_t mlp_graph_node_layer(const mlp_graph* graph, int64_t node) {
  return accessor([&]() -> int64_t {
    node_of_kind(deref(unwrap(graph), "graph"), node, MLP_NODE_DENSE);
    const std::vector<Index>& layers = unwrap(graph)->layers();
    return std::lower_bound(layers.begin(), layers.end(), node) - layers.begin();
  });
}

const char* mlp_graph_node_activation(const mlp_graph* graph, int64_t node) {
  thread_local std::string text;
  return accessor([&] { return (text = node_of(graph, node).activation.name()).c_str(); });
}

mlp_status mlp_graph_get_constant(const mlp_graph* graph, int64_t node, double* value) {
  return guarded([&] {
    if (node_of(graph, node).kind != MLP_NODE_ADD)
      node_of_kind(*unwrap(graph), node, MLP_NODE_LAYER_NORM);
    deref(value, "value") = node_of(graph, node).constant;
  });
}

mlp_status mlp_graph_get_affine(const mlp_graph* graph, int64_t node, double* scale, double* shift,
                                int64_t width) {
  return guarded([&] {
    const Node& affine = node_of_kind(deref(unwrap(graph), "graph"), node, MLP_NODE_AFFINE);
    check_count(width, affine.width, "columns");
    std::copy_n(affine.scale.begin(), width, non_null(scale, "scale"));
    std::copy_n(affine.shift.begin(), width, non_null(shift, "shift"));
  });
}

mlp_status mlp_graph_get_columns(const mlp_graph* graph, int64_t node, int64_t* columns,
                                 int64_t count) {
  return guarded([&] {
    const Node& select = node_of_kind(deref(unwrap(graph), "graph"), node, MLP_NODE_SELECT);
    check_count(count, select.width, "columns");
    std::copy_n(select.columns.begin(), count, non_null(columns, "columns"));
  });
}
