// The DATA argument, and the flags that say how to read it.
#pragma once

#include "command.hpp"
#include "table/load.hpp"

namespace mlp::app {

// The positional MODEL, and the model that it names.
Flag model_argument();
Flag precision_flag();
client::Model load_model(const Arguments& arguments);

// The positional DATA, with the flags that a command needs to read it for an existing model.
std::vector<Flag> data_flags(table::Purpose purpose, Flag::Count count = Flag::required);
// Further flags, which choose the columns for a new model or dataset.
std::vector<Flag> column_flags();

table::Request data_request(const Arguments& arguments);
// All the files and arrays that the arguments name to be read, for guard_output.
std::vector<std::string> input_files(const Arguments& arguments);

// Reads DATA for `model`, and tells the user what is worth knowing about it.
table::Data load_data(const mlp_model* model, const Arguments& arguments, table::Purpose purpose);
void note_summary(const table::Data& data);

}  // namespace mlp::app
