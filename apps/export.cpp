#include <mlp/exchange.h>

#include "commands.hpp"
#include "console.hpp"
#include "input.hpp"
#include "output.hpp"

namespace mlp::app {
namespace {

Exit run(const Arguments& arguments) {
  const std::string path = arguments.text("--output");
  guard_output(path, MLP_KIND_OTHER, file_flags(arguments), {arguments.text("MODEL")});
  const std::string precision =
      arguments.has("--precision") ? arguments.text("--precision") : "auto";
  // Without --precision, which would convert the layers of an ONNX file too.
  Arguments source;
  source.set("MODEL", arguments.text("MODEL"));
  const client::Model model = load_model(source);
  void* bytes = nullptr;
  std::size_t size = 0;
  check(mlp_export_memory(model.get(), path.c_str(),
                          precision == "auto" ? nullptr : precision.c_str(),
                          arguments.has("--offload") ? MLP_EXPORT_OFFLOAD : 0, &bytes, &size));
  const client::Owner<void, mlp_free> owner(bytes);
  OutputFile file(path, file_flags(arguments));
  file.write({static_cast<const char*>(bytes), size});
  file.commit();
  note("Wrote {}: {}", path, mlp_export_summary());
  return Exit::success;
}

}  // namespace

Command export_command() {
  return Command{
      "export",
      "Write a model as ONNX, or as C or Fortran that needs no library",
      {model_argument(),
       {"--precision", "TYPE",
        "float32, float64 or auto: of source code, or of an ONNX file's input and output"},
       {"--offload", "", "mark source code for OpenMP and OpenACC devices"}},
      {"mlp export iris.h5 -o iris.onnx", "mlp export closure.h5 -o closure.c",
       "mlp export closure.h5 -o closure.f90 --precision float64"},
      run}
      .add(output_flags("FILE", "NAME.onnx, NAME.c or NAME.f90"));
}

}  // namespace mlp::app
