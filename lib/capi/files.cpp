#include "capi/handles.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/dataset/dataset_file.hpp"
#include "io/dataset/predictions.hpp"

using namespace mlp;
using namespace mlp::capi;

struct mlp_output {
  explicit mlp_output(const std::string& name) : path(name), file(name) {}
  std::string path;
  io::Output file;
};

mlp_status mlp_file_identify(const char* path, mlp_file_kind* kind) {
  return guarded([&] {
    deref(kind, "kind") = MLP_KIND_OTHER;
    *kind = io::identify(checked_path(path));
  });
}

mlp_status mlp_file_check_output(const char* path, mlp_file_kind kind, int flags) {
  return guarded([&] { io::check_output(checked_path(path), kind, flags); });
}

mlp_status mlp_output_open(const char* path, int flags, mlp_output** output) {
  return guarded([&] {
    deref(output, "the address for the new handle") = nullptr;
    *output = io::at_place(checked_path(path), [&] {
                io::check_replaceable(path, MLP_KIND_OTHER, flags);
                return std::make_unique<mlp_output>(path);
              }).release();
  });
}

mlp_status mlp_output_write(mlp_output* output, const void* bytes, size_t size) {
  return guarded([&] {
    const std::span data(static_cast<const std::byte*>(size > 0 ? non_null(bytes, "bytes") : bytes),
                         size);
    io::at_place(deref(output, "output").path, [&] { output->file.append(data); });
  });
}

mlp_status mlp_output_commit(mlp_output* output) {
  return guarded(
      [&] { io::at_place(deref(output, "output").path, [&] { output->file.commit(); }); });
}

void mlp_output_free(mlp_output* output) { delete output; }

mlp_status mlp_model_save(const mlp_model* model, const char* path) {
  return mlp_model_save_ex(model, path, 0);
}

mlp_status mlp_model_save_ex(const mlp_model* model, const char* path, int flags) {
  return guarded([&] { io::save_model(deref(model, "model"), checked_path(path), flags); });
}

mlp_status mlp_model_load(const char* path, mlp_model** model) {
  return create(model, [&] { return io::load_model(checked_path(path)); });
}

mlp_status mlp_model_save_memory(const mlp_model* model, void** bytes, size_t* size) {
  return guarded([&] {
    deref(bytes, "bytes") = nullptr;
    deref(size, "size") = 0;
    io::MemoryStorage storage;
    io::save_model(deref(model, "model"), storage);
    *size = storage.size();
    *bytes = storage.release();
  });
}

mlp_status mlp_model_load_memory(const void* bytes, size_t size, mlp_model** model) {
  return create(model, [&] {
    const auto storage = std::make_shared<io::BorrowedStorage>(non_null(bytes, "bytes"), size);
    return io::at_place("the model in memory", [&] { return io::load_model(storage); });
  });
}

mlp_status mlp_dataset_save(const mlp_dataset* dataset, const char* path, int flags) {
  return guarded([&] { io::save_dataset(deref(dataset, "dataset"), checked_path(path), flags); });
}

mlp_status mlp_dataset_load(const char* path, mlp_dataset** dataset) {
  return mlp_dataset_open(path, 0, 0, 1, dataset);
}

mlp_status mlp_dataset_open(const char* path, int64_t memory_budget, int share, int shares,
                            mlp_dataset** dataset) {
  return create(dataset, [&] {
    if (memory_budget < 0)
      fail(MLP_ERROR_ARGUMENT, "the memory budget is negative: ", memory_budget);
    if (share < 0 || share >= shares) {
      fail(MLP_ERROR_ARGUMENT, "there is no share ", share, " of ", shares, "; they count from 0");
    }
    return io::open_dataset(checked_path(path), memory_budget, share, shares);
  });
}

mlp_status mlp_predictions_save(const mlp_model* model, const mlp_dataset* dataset,
                                const char* path, int flags, int threads, int64_t* nan_rows) {
  return guarded([&] {
    const Network& network = network_of(model);
    const auto predict = [&](Range rows, const io::PredictionBuffers& to) {
      const mlp_status status = mlp_predict_dataset_ex(
          model, dataset, rows.begin, rows.size(), to.values, network.outputs(), to.classes,
          to.spread, to.jacobian, to.hessian, network.inputs(), threads);
      if (status != MLP_OK && status != MLP_NAN_ROWS) fail(status, mlp_last_error());
    };
    const Index rows = deref(dataset, "dataset").rows.count;
    const Index missed = io::save_predictions(network, rows, predict, checked_path(path), flags);
    if (nan_rows != nullptr) *nan_rows = missed;
    if (missed > 0) fail(MLP_NAN_ROWS, missed, " of ", rows, " rows have no finite prediction");
  });
}
