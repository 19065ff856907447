#include "exchange/export.hpp"

#include "exchange/onnx/onnx.hpp"
#include "exchange/source/source.hpp"

namespace mlp::exchange {
namespace {

const char* type_name(bool float64) { return float64 ? "float64" : "float32"; }

Exported export_onnx(const mlp_model* model, const std::string& precision) {
  Network network = to_network(model);
  const auto is_wide = [&](const Side& side) {
    return precision.empty() ? network.float64 || side.needs_float64() : precision == "float64";
  };
  const bool wide_input = is_wide(network.inputs);
  const bool wide_output = is_wide(network.outputs);
  std::string summary =
      fmt::format("'input' is {} (batch, {}); '{}' is {} (batch, {})", type_name(wide_input),
                  network.inputs.size(), onnx_output_name(network), type_name(wide_output),
                  network.outputs.size());
  if (precision.empty() && !network.float64 && (wide_input || wide_output)) {
    summary +=
        "\nfloat32 has too few digits for some column's values; --precision float32 uses it anyway";
  }
  if (std::ranges::any_of(network.columns,
                          [](const Column& it) { return !it.categories.empty(); })) {
    summary +=
        "\nGive each column of categories one-hot, in the order that the metadata 'mlp' lists";
  }
  return {write_onnx(std::move(network), wide_input, wide_output), summary};
}

}  // namespace

Exported export_model(const mlp_model* model, const std::filesystem::path& path,
                      const std::string& precision, bool offload) {
  static const std::map<std::string, Language> kLanguages{{".c", Language::c},
                                                          {".cpp", Language::c},
                                                          {".f90", Language::fortran},
                                                          {".F90", Language::fortran}};
  if (!precision.empty() && precision != "float32" && precision != "float64") {
    fail(MLP_ERROR_ARGUMENT, "the precision is float32 or float64, not '{}'", precision);
  }
  const auto language = kLanguages.find(path.extension());
  if (language == kLanguages.end()) {
    if (offload)
      fail(MLP_ERROR_ARGUMENT, "only source code, in a .c or .f90 file, is marked for offload");
    return export_onnx(model, precision);
  }
  client::Model converted;
  if (!precision.empty()) {
    converted = make<client::Model>(mlp_model_copy, model);
    check(mlp_model_set_precision(converted.get(), precision.c_str()));
    model = converted.get();
  }
  const SourceFile source = write_source(model, language->second, path.stem().string(), offload);
  const bool float64 = mlp_model_option(model, "precision") == std::string_view("float64");
  return {{source.text.begin(), source.text.end()},
          fmt::format("{0}_predict, {0}_jacobian and {0}_check, in {1}; its first comment says how "
                      "to call them",
                      source.name, type_name(float64))};
}

}  // namespace mlp::exchange
