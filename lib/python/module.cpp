// libmlp._core: the C API on NumPy's arrays. libmlp/_core.pyi lists what it offers.
#include <mlp/exchange.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "python/network.hpp"

namespace mlp::python {
namespace {

using client::check;
using client::Settings;
using Path = std::filesystem::path;

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const client::Error& error) {
    PyObject* type = PyExc_RuntimeError;
    switch (error.status()) {
      case MLP_ERROR_ARGUMENT:
      case MLP_ERROR_DATA:
      case MLP_ERROR_FORMAT:
      case MLP_ERROR_LIMIT: type = PyExc_ValueError; break;
      case MLP_ERROR_FILE: type = PyExc_OSError; break;
      case MLP_ERROR_MEMORY: type = PyExc_MemoryError; break;
      case MLP_ERROR_DIVERGED: type = PyExc_FloatingPointError; break;
      default: break;
    }
    PyErr_Format(type, "%s", error.what());
  }
}

Network make_network(const auto& function, const auto&... arguments) {
  return Network(client::make<client::Model>(function, arguments...));
}

Network make_without_gil(const auto& function, const auto&... arguments) {
  const nb::gil_scoped_release release;
  return make_network(function, arguments...);
}

Array doubles(Shape shape, bool wanted = true) {
  return Array::empty(numpy.float64, shape, wanted);
}

// The rows of an argument that must be a packed matrix.
Py_ssize_t rows_of(nb::handle x) { return Array(x).rows(); }

void bind_functions(nb::module_& module) {
  module.def("version", mlp_version);
  module.def("system_info", mlp_system_info);
  module.def("match_names", match_names);
  module.def("check_options", [](const Settings& options) { client::options(options); });
  module.def("option_table", [] {
    std::vector<std::tuple<std::string, std::string, std::string, std::string>> table;
    for (std::int64_t i = 0; i < mlp_option_count(); ++i) {
      table.emplace_back(mlp_option_name(i), mlp_option_group(i), mlp_option_default(i),
                         mlp_option_help(i));
    }
    return table;
  });

  module.def("create", [](std::int64_t inputs, std::int64_t outputs, const Settings& options) {
    return make_without_gil(mlp_model_create, inputs, outputs, client::options(options).get());
  });
  module.def("create_for", [](const Dataset& dataset, const Settings& options) {
    return make_without_gil(mlp_model_create_for, dataset.get(), client::options(options).get());
  });
  module.def("ensemble", [](const std::vector<const Network*>& networks) {
    std::vector<const mlp_model*> members;
    members.reserve(networks.size());
    for (const Network* network : networks) members.push_back(network->model());
    return make_network(mlp_model_create_ensemble, members.data(), std::ssize(members));
  });
  module.def("load",
             [](const Path& path) { return make_without_gil(mlp_model_load, path.c_str()); });
  module.def("is_foreign", [](const Path& path) {
    mlp_file_kind kind = MLP_KIND_OTHER;
    check(mlp_file_identify(path.c_str(), &kind));
    return kind == MLP_KIND_OTHER || kind == MLP_KIND_FOREIGN_HDF5;
  });
  module.def("import_as", [](const Path& path, const std::string& task, bool probabilities) {
    return make_without_gil(mlp_import_as, path.c_str(), task.empty() ? nullptr : task.c_str(),
                            nullptr, probabilities ? MLP_IMPORT_PROBABILITIES : 0);
  });
  module.def("from_bytes", [](const nb::bytes& bytes) {
    return make_without_gil(mlp_model_load_memory, bytes.data(), bytes.size());
  });
}

void bind_description(nb::class_<Network>& network) {
  const auto property = [&](const char* name, auto accessor) {
    network.def_prop_ro(name, [=](const Network& self) { return accessor(self.model()); });
  };
  network.def_prop_ro("exists", &Network::exists);
  property("inputs", mlp_model_inputs);
  property("outputs", mlp_model_outputs);
  property("classes", mlp_model_classes);
  property("layers", mlp_model_layers);
  property("members", mlp_model_members);
  property("best_epoch", mlp_model_best_epoch);
  property("stop_reason", mlp_model_stop_reason);
  property("names", [](const mlp_model* model) { return read_names(mlp_model_schema(model)); });
  // Whether the layers and the scaling are all there is to the network.
  property("is_plain", [](const mlp_model* model) {
    bool plain = mlp_graph_nodes(mlp_model_graph(model)) == mlp_model_layers(model) + 1;
    for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
      const auto columns = side == MLP_INPUTS ? mlp_model_inputs(model) : mlp_model_outputs(model);
      for (std::int64_t column = 0; column < columns; ++column) {
        mlp_transform transform = MLP_TRANSFORM_NONE;
        double unused = 0;
        check(mlp_model_get_transform(model, side, column, &transform, &unused, &unused, &unused));
        plain = plain && transform == MLP_TRANSFORM_NONE;
      }
    }
    return plain;
  });
  network.def("option", [](const Network& self, const char* name) {
    return mlp_model_option(self.model(), name);
  });
  network.def("activation", [](const Network& self, std::int64_t layer) {
    return mlp_model_layer_activation(self.model(), layer);
  });
  network.def("history", [](const Network& self, const char* name) {
    const Array values = doubles({mlp_model_epochs(self.model())});
    check(mlp_model_get_history(self.model(), name, values.as<double>(), values.columns()));
    return values.object();
  });
}

void bind_files(nb::class_<Network>& network) {
  network.def("copy",
              [](const Network& self) { return make_network(mlp_model_copy, self.model()); });
  network.def("save", [](const Network& self, const Path& path, bool force) {
    check(self.read(mlp_model_save_ex, path.c_str(), force ? MLP_FILE_FORCE : 0));
  });
  network.def("export", [](const Network& self, const Path& path, bool force) {
    check(self.read(mlp_export, path.c_str(), force ? MLP_FILE_FORCE : 0));
  });
  network.def("to_bytes", [](const Network& self) {
    void* bytes = nullptr;
    std::size_t size = 0;
    check(self.read(mlp_model_save_memory, &bytes, &size));
    const client::Owner<void, mlp_free> owner(bytes);
    return nb::bytes(bytes, size);
  });
}

std::pair<Py_ssize_t, Py_ssize_t> layer_shape(const Network& network, std::int64_t layer) {
  if (layer < 0 || layer >= mlp_model_layers(network.model()))
    throw nb::index_error("no such layer");
  return {mlp_model_layer_outputs(network.model(), layer),
          mlp_model_layer_inputs(network.model(), layer)};
}

void bind_weights(nb::class_<Network>& network) {
  network.def("set_precision", &Network::set_precision);
  network.def("get_layer", [](const Network& self, std::int64_t layer) {
    const auto [outputs, inputs] = layer_shape(self, layer);
    const Array weight = doubles({outputs, inputs});
    const Array bias = doubles({outputs});
    check(self.read(mlp_model_get_layer_f64, layer, weight.as<double>(), bias.as<double>(), outputs,
                    inputs));
    return nb::make_tuple(weight.object(), bias.object());
  });
  network.def("set_layer", [](Network& self, std::int64_t layer, nb::handle w, nb::handle b) {
    const auto [outputs, inputs] = layer_shape(self, layer);
    const Array weight(w, "weight", {outputs, inputs});
    const Array bias(b, "bias", {outputs});
    check(self.write(mlp_model_set_layer_f64, layer, weight.as<double>(), bias.as<double>(),
                     outputs, inputs));
  });
  network.def("get_parameters", [](const Network& self) {
    const Array values = doubles({self.parameters()});
    check(self.read(mlp_model_get_parameters_f64, values.as<double>(), values.columns()));
    return values.object();
  });
  network.def("set_parameters", [](Network& self, nb::handle given) {
    const Array values(given, "parameters", {self.parameters()});
    check(self.write(mlp_model_set_parameters_f64, values.as<double>(), values.columns()));
  });
  network.def("get_scaling", [](const Network& self, bool of_outputs) {
    const Py_ssize_t count = of_outputs ? self.outputs() : self.inputs();
    const Array offset = doubles({count});
    const Array scale = doubles({count});
    check(self.read(mlp_model_get_scaling, of_outputs ? MLP_OUTPUTS : MLP_INPUTS,
                    offset.as<double>(), scale.as<double>(), count));
    return nb::make_tuple(offset.object(), scale.object());
  });
  network.def("set_scaling", [](Network& self, bool of_outputs, nb::handle o, nb::handle s) {
    const Py_ssize_t count = of_outputs ? self.outputs() : self.inputs();
    const Array offset(o, "offset", {count});
    const Array scale(s, "scale", {count});
    check(self.write(mlp_model_set_scaling, of_outputs ? MLP_OUTPUTS : MLP_INPUTS,
                     offset.as<double>(), scale.as<double>(), count));
  });
}

// Any of "y", "classes", "spread", "jacobian" and "hessian", from one pass.
nb::dict predict_dataset(const Network& self, const Dataset& dataset, const Texts& wanted,
                         int threads) {
  const auto wants = [&](const char* name) { return std::ranges::count(wanted, name) > 0; };
  const Py_ssize_t rows = dataset.rows();
  const Py_ssize_t inputs = self.inputs();
  const Py_ssize_t outputs = self.outputs();
  const Array y = doubles({rows, outputs}, wants("y"));
  const Array classes = Array::empty(numpy.int32, {rows}, wants("classes"));
  const Array spread = doubles({rows, outputs}, wants("spread"));
  const Array jacobian = doubles({rows, outputs, inputs}, wants("jacobian"));
  const Array hessian = doubles({rows, outputs, inputs, inputs}, wants("hessian"));
  check_or_warn(self.read(mlp_predict_dataset_ex, dataset.get(), 0, rows, y.as<double>(), outputs,
                          classes.as<std::int32_t>(), spread.as<double>(), jacobian.as<double>(),
                          hessian.as<double>(), inputs, threads));
  nb::dict results;
  results["y"] = y.object();
  results["classes"] = classes.object();
  results["spread"] = spread.object();
  results["jacobian"] = jacobian.object();
  results["hessian"] = hessian.object();
  return results;
}

// `kind` is "vjp", "jvp" or "hvp". The three functions are those for arrays of T.
template <class T>
nb::object product(const Network& self, const std::string& kind, const Array& x, nb::handle vectors,
                   auto vjp, auto jvp, auto hvp) {
  const Py_ssize_t rows = x.rows();
  const Py_ssize_t inputs = x.columns();
  const Py_ssize_t outputs = self.outputs();
  const Array v(vectors, "v", {rows, kind == "vjp" ? outputs : inputs});
  const Array result = kind == "hvp"
                           ? Array::empty(x.real_dtype(), {rows, outputs, inputs})
                           : Array::empty(x.real_dtype(), {rows, kind == "vjp" ? inputs : outputs});
  T* const none = nullptr;
  check_or_warn(kind == "hvp" ? self.read(hvp, rows, x.as<T>(), inputs, v.as<T>(), none, outputs,
                                          none, result.as<T>())
                              : self.read(kind == "vjp" ? vjp : jvp, rows, x.as<T>(), inputs,
                                          v.as<T>(), none, outputs, result.as<T>()));
  return result.object();
}

void bind_prediction(nb::class_<Network>& network) {
  network.def("predict", &Network::predict, nb::arg().none(), nb::arg());
  network.def("predict_dataset", predict_dataset);
  network.def("product", [](const Network& self, const std::string& kind, nb::handle rows,
                            nb::handle v) {
    const Array x(rows, "x", {rows_of(rows), self.inputs()});
    return x.is_single() ? product<float>(self, kind, x, v, mlp_vjp, mlp_jvp, mlp_hvp)
                         : product<double>(self, kind, x, v, mlp_vjp_f64, mlp_jvp_f64, mlp_hvp_f64);
  });
  network.def("find_extrapolation", [](const Network& self, const Dataset& dataset) {
    const Array outside = Array::empty(numpy.int32, {dataset.rows()});
    check_or_warn(self.read(mlp_find_extrapolation_dataset, dataset.get(), 0, dataset.rows(),
                            outside.as<std::int32_t>()));
    return outside.object();
  });
  // Those of `names` that apply to the model and the dataset.
  network.def("evaluate", [](const Network& self, const Dataset& dataset, const Texts& names) {
    mlp_metrics* handle = nullptr;
    const mlp_status status = self.read(mlp_evaluate, dataset.get(), 0, &handle);
    const client::Metrics metrics(handle);
    check_or_warn(status);
    std::map<std::string, double> scores;
    for (double value = 0; const std::string& name : names) {
      if (mlp_metrics_get(handle, name.c_str(), MLP_OVERALL, &value) == MLP_OK)
        scores[name] = value;
    }
    return scores;
  });
}

void bind_training(nb::class_<Network>& network) {
  const auto optional = nb::arg().none();
  network.def("replace_trainer", &Network::replace_trainer);
  network.def("set_option", &Network::set_option);
  network.def("fit", &Network::fit, nb::arg(), optional, nb::arg(), optional, nb::arg(), nb::arg());
  network.def("fit_scaling", [](Network& self, const Dataset& sample) {
    check(self.train(mlp_trainer_fit_scaling, sample.get()));
  });
  network.def("step", [](Network& self, const Dataset& batch) {
    double loss = 0;
    check(self.train(mlp_trainer_step, batch.get(), &loss));
    return loss;
  });
  network.def("gradient", [](Network& self, const Dataset& batch) {
    double loss = 0;
    const Array values = doubles({self.parameters()});
    check(self.train(mlp_trainer_gradient_f64, batch.get(), &loss, values.as<double>(),
                     values.columns()));
    return nb::make_tuple(loss, values.object());
  });
  const auto accumulate = [](Network& self, nb::handle at, nb::handle by_y,
                             nb::handle by_jacobian) {
    const Array x(at, "x", {rows_of(at), self.inputs()});
    const Array dy(by_y, "dy", {x.rows(), self.outputs()});
    const Array djacobian(by_jacobian, "djacobian", {x.rows(), self.outputs(), self.inputs()});
    const auto data = [&](const Array& array) -> void* {
      if (x.is_single()) return array.as<float>();
      return array.as<double>();
    };
    check(self.train(mlp_trainer_accumulate, x.type(), x.rows(), data(x), x.columns(), data(dy),
                     self.outputs(), data(djacobian)));
  };
  network.def("accumulate", accumulate, nb::arg(), optional, optional);
  network.def("take_gradient", [](Network& self) {
    const Array values = doubles({self.parameters()});
    check(self.train(mlp_trainer_take_gradient, values.as<double>(), values.columns()));
    return values.object();
  });
  network.def("apply_gradient",
              [](Network& self) { check(self.train(mlp_trainer_apply_gradient)); });
}

void bind_all(nb::module_& module) {
  const auto from_numpy = [](const char* name) {
    return nb::object(nb::module_::import_("numpy").attr(name)).release();
  };
  const auto dtype = [&](const char* name) { return from_numpy("dtype")(name).release(); };
  numpy = {from_numpy("ndarray"), from_numpy("empty"), dtype("float32"), dtype("float64"),
           dtype("int32")};
  nb::register_exception_translator(translate);
  nb::set_leak_warnings(false);  // Other packages keep objects alive past the interpreter's end.

  const auto optional = nb::arg().none();
  nb::class_<Dataset>(module, "Dataset")
      .def(nb::init<nb::handle, nb::handle, std::int64_t, nb::handle, nb::handle, const Names&>(),
           nb::arg(), optional, nb::arg(), optional, optional, nb::arg());
  nb::class_<Network> network(module, "Network");
  network.def(nb::init<>());
  bind_functions(module);
  bind_description(network);
  bind_files(network);
  bind_weights(network);
  bind_prediction(network);
  bind_training(network);
}

}  // namespace
}  // namespace mlp::python

NB_MODULE(_core, module) { mlp::python::bind_all(module); }
