// A model in words.
#pragma once

#include <string>

#include "client/client.hpp"
#include "console.hpp"
#include "table/names.hpp"

namespace mlp::app {

// "multiclass", "binary", "multilabel" or "regression"
std::string task_of(const mlp_model* model);
// The labels as the training file wrote them, or else 0, 1, ...
table::Names class_labels(const mlp_model* model);
// What is predicted: the name of each output of a regression or multi-label model, or the one name
// of a classifier's label.
table::Names output_names(const mlp_model* model);
// Whether a classifier lacks its last activation, and so gives logits.
bool gives_logits(const mlp_model* model);
// The name of each output of a classifier, such as p_setosa; none for a regression.
table::Names probability_names(const mlp_model* model);
// Such as "size", "colour=red" for a category, or "x3" for a column without a name.
table::Names input_names(const mlp_model* model);
// Such as "4-64-64-3 (relu, relu, softmax), 4675 parameters".
std::string describe_network(const mlp_model* model);
// A heading and then a row for each node. Empty for a chain, which describe_network tells in full.
Grid describe_nodes(const mlp_model* model);
// Such as "log of rho, T; asinh of pressure". Empty if no input or target has a transform.
std::string describe_transforms(const mlp_model* model);
// Such as "120 epochs, ended by the epoch limit".
std::string describe_run(const mlp_model* model);
// Such as "loss 0.0312, validation loss 0.0474"; the second may be NaN.
std::string describe_losses(double loss, double validation_loss);
// The value of "loss" or "validation_loss" at an epoch from 1; NaN if there is none.
double history_at(const mlp_model* model, const char* series, std::int64_t epoch);

// The version, the kernels and the BLAS build, on stdout.
void show_system();

}  // namespace mlp::app
