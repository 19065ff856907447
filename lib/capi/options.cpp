#include "capi/handles.hpp"

using namespace mlp;
using namespace mlp::capi;

namespace {

mlp_status set(mlp_options* options, const char* name, const auto& value) {
  return guarded([&] { deref(options, "options").set(non_null(name, "name"), value()); });
}

const Option& option_at(Index index) {
  const auto table = option_table();
  return item(table, index, "option");
}

}  // namespace

mlp_status mlp_options_create(mlp_options** options) {
  return create(options, [] { return mlp_options{}; });
}

void mlp_options_free(mlp_options* options) { delete options; }

mlp_status mlp_options_set(mlp_options* options, const char* name, const char* value) {
  return set(options, name, [&] { return non_null(value, "value"); });
}

mlp_status mlp_options_set_int(mlp_options* options, const char* name, int64_t value) {
  return set(options, name, [&] { return to_text(value); });
}

mlp_status mlp_options_set_real(mlp_options* options, const char* name, double value) {
  return set(options, name, [&] { return to_text(value); });
}

int64_t mlp_option_count() {
  return accessor([] { return std::ssize(option_table()); });
}

const char* mlp_option_name(int64_t index) {
  return accessor([&] { return option_at(index).name; });
}

const char* mlp_option_group(int64_t index) {
  return accessor([&] { return option_at(index).group; });
}

const char* mlp_option_default(int64_t index) {
  return accessor([&] { return option_at(index).default_text; });
}

const char* mlp_option_help(int64_t index) {
  return accessor([&] { return option_at(index).help.c_str(); });
}
