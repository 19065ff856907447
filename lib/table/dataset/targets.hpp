// What a new model is to predict.
#pragma once

#include "table/dataset/assembly.hpp"

namespace mlp::table {

// Throws if the table speaks against taking its last column for the target. `names` are those of
// all its columns.
void check_default_target(const Column& target, const Columns& features, const Names& names,
                          const std::string& path);

// Throws if the words of a column look like anything but categories.
void check_categories(const Column& column, const std::string& path);

// Throws if NA stands among codes such as EU and AS, unless the request says what it is.
void check_na(const Column& column, const Request& request);

// Turns the parts' targets into answers for the request's task, or for the one that they suggest.
// Returns a description of that.
std::string settle_answers(Parts& parts, const Request& request);

}  // namespace mlp::table
