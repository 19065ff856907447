#include "commands.hpp"
#include "console.hpp"
#include "exchange/formats.hpp"
#include "input.hpp"
#include "output.hpp"

namespace mlp::app {
namespace {

using exchange::Precision;

Precision precision(const Arguments& arguments) {
  const std::string name = arguments.has("--precision") ? arguments.text("--precision") : "auto";
  if (name == "auto") return Precision::automatic;
  if (name == "float32") return Precision::float32;
  if (name == "float64") return Precision::float64;
  fail(MLP_ERROR_ARGUMENT, "--precision takes one of auto, float32, float64, not '{}'", name);
}

Exit run(const Arguments& arguments) {
  const std::string path = arguments.text("--output");
  guard_output(path, MLP_KIND_OTHER, file_flags(arguments), {arguments.text("MODEL")});
  const Precision wanted = precision(arguments);
  exchange::Network network = exchange::to_network(load_model(arguments).get());
  const std::int64_t inputs = network.layers.front().inputs;
  const std::int64_t outputs = network.layers.back().outputs;
  const bool has_categories = std::ranges::any_of(
      network.columns, [](const exchange::Column& column) { return !column.categories.empty(); });
  const exchange::OnnxFile onnx = exchange::write_onnx(std::move(network), wanted);
  OutputFile file(path, file_flags(arguments));
  file.write({onnx.bytes.data(), onnx.bytes.size()});
  file.commit();

  const auto type = [](bool wide) { return wide ? "float64" : "float32"; };
  note("Wrote {}: 'input' is {} (batch, {}); '{}' is {} (batch, {})", path,
       type(onnx.float64_input), inputs, onnx.output_name, type(onnx.float64_output), outputs);
  if (wanted == Precision::automatic && (onnx.float64_input || onnx.float64_output)) {
    note("float32 has too few digits for some column's values; --precision float32 uses it anyway");
  }
  if (has_categories) {
    note("Give each column of categories one-hot, in the order that the metadata 'mlp' lists");
  }
  return Exit::success;
}

}  // namespace

Command export_command() {
  return Command{
      "export",
      "Write a model as ONNX, with its scaling and names",
      {model_argument(),
       {"--precision", "TYPE",
        "of the input and output: float32, float64, or auto (float64 only where needed)"}},
      {"mlp export iris.h5 -o iris.onnx"},
      run}
      .add(output_flags("MODEL.onnx", "the ONNX file to write"));
}

}  // namespace mlp::app
