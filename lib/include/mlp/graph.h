/* Networks that are more than a chain: skip connections, branches, products, clips, layer norm.
 *
 * A graph is a list of nodes, numbered from 0. Node 0 is the scaled inputs, each other node takes
 * earlier ones, and the last node gives the outputs. A node's value is one row of numbers for each
 * sample. The calls that append a node put its number in `*node`, which may be NULL. */
#ifndef MLP_GRAPH_H
#define MLP_GRAPH_H

#include <mlp/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mlp_graph mlp_graph;

MLP_API mlp_status mlp_graph_create(int64_t inputs, mlp_graph **graph);
MLP_API void mlp_graph_free(mlp_graph *graph);

/* activation(weight * source + bias), with `units` outputs. These nodes are the model's layers, in
 * the order of their appending. `activation` is a name as in the options, such as "tanh",
 * "leaky_relu:0.2", "sine:30" or "clip:0:inf"; NULL is "identity". "softmax" is for the last node.
 */
MLP_API mlp_status mlp_graph_dense(mlp_graph *graph, int64_t source, int64_t units,
                                   const char *activation, int64_t *node);
MLP_API mlp_status mlp_graph_activation(mlp_graph *graph, int64_t source, const char *activation,
                                        int64_t *node);
/* first + factor * second, of equal widths. */
MLP_API mlp_status mlp_graph_add(mlp_graph *graph, int64_t first, int64_t second, double factor,
                                 int64_t *node);
/* first * second, element by element, of equal widths. */
MLP_API mlp_status mlp_graph_multiply(mlp_graph *graph, int64_t first, int64_t second,
                                      int64_t *node);
/* source * scale + shift, with constants that training leaves alone. Either may be NULL. */
MLP_API mlp_status mlp_graph_affine(mlp_graph *graph, int64_t source, const double *scale,
                                    const double *shift, int64_t width, int64_t *node);
/* The listed columns of `source`, in any order. A column may be repeated. */
MLP_API mlp_status mlp_graph_select(mlp_graph *graph, int64_t source, const int64_t *columns,
                                    int64_t count, int64_t *node);
/* The columns of all `sources`, side by side. */
MLP_API mlp_status mlp_graph_concatenate(mlp_graph *graph, const int64_t *sources, int64_t count,
                                         int64_t *node);
/* (source - mean) / sqrt(variance + epsilon) * gain + bias, over each row. The gain starts at 1 and
 * the bias at 0, and both are trained. */
MLP_API mlp_status mlp_graph_layer_norm(mlp_graph *graph, int64_t source, double epsilon,
                                        int64_t *node);

/* Reading a graph back, as an exporter does. */
typedef enum mlp_node_kind {
  MLP_NODE_INPUT = 0,
  MLP_NODE_DENSE = 1,
  MLP_NODE_ACTIVATION = 2,
  MLP_NODE_ADD = 3,
  MLP_NODE_MULTIPLY = 4,
  MLP_NODE_AFFINE = 5,
  MLP_NODE_SELECT = 6,
  MLP_NODE_CONCATENATE = 7,
  MLP_NODE_LAYER_NORM = 8,
  MLP_NODE_MEAN = 9 /* of an ensemble's members, which are its sources */
} mlp_node_kind;

MLP_API int64_t mlp_graph_nodes(const mlp_graph *graph);
MLP_API int mlp_graph_node_kind(const mlp_graph *graph, int64_t node); /* an mlp_node_kind */
MLP_API int64_t mlp_graph_node_width(const mlp_graph *graph, int64_t node);
MLP_API int64_t mlp_graph_node_sources(const mlp_graph *graph, int64_t node);
MLP_API int64_t mlp_graph_node_source(const mlp_graph *graph, int64_t node, int64_t index);
/* The number of a dense node among the model's layers. */
MLP_API int64_t mlp_graph_node_layer(const mlp_graph *graph, int64_t node);
/* "identity" for a node without one. A parameter is left out if it has its usual value: 0.01 for
 * leaky_relu, 1 for elu and 1 for sine. The text lasts until the thread's next call of this. */
MLP_API const char *mlp_graph_node_activation(const mlp_graph *graph, int64_t node);
/* The factor of an add node, or the epsilon of a layer norm. */
MLP_API mlp_status mlp_graph_get_constant(const mlp_graph *graph, int64_t node, double *value);
MLP_API mlp_status mlp_graph_get_affine(const mlp_graph *graph, int64_t node, double *scale,
                                        double *shift, int64_t width);
MLP_API mlp_status mlp_graph_get_columns(const mlp_graph *graph, int64_t node, int64_t *columns,
                                         int64_t count);

#ifdef __cplusplus
}
#endif
#endif
