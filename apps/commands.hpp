#pragma once

#include "command.hpp"

namespace mlp::app {

Command train_command();
Command eval_command();
Command predict_command();
Command convert_command();
Command import_command();
Command export_command();
Command report_command();
Command info_command();
Command bench_command();

}  // namespace mlp::app
