// The calls of <mlp/exchange.h>.
#include <mlp/exchange.h>

#include <fstream>

#include "client/processes.hpp"
#include "exchange/export.hpp"
#include "exchange/import.hpp"
#include "exchange/network.hpp"

using namespace mlp::exchange;
namespace client = mlp::client;

namespace {

thread_local Imported latest_import;
thread_local std::string latest_summary;

void require(const void* pointer, const char* name) {
  if (pointer == nullptr) fail(MLP_ERROR_ARGUMENT, "{} is a null pointer", name);
}

Bytes exported(const mlp_model* model, const char* path, const char* precision, int flags) {
  require(model, "the model");
  require(path, "the path");
  Exported result = export_model(model, path, precision == nullptr ? "" : precision,
                                 (flags & MLP_EXPORT_OFFLOAD) != 0);
  latest_summary = result.summary;
  return std::move(result.bytes);
}

// All exports of one format start with the same bytes, which hold libmlp's name.
bool may_replace(const char* path, const Bytes& fresh) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent) || std::filesystem::is_empty(path, absent))
    return true;
  const std::string_view name = "libmlp";
  const std::string_view all(fresh.data(), fresh.size());
  std::string old(all.find(name) + name.size(), '\0');
  std::ifstream(path, std::ios::binary).read(old.data(), std::ssize(old));
  return all.starts_with(old);
}

}  // namespace

mlp_status mlp_import(const char* path, mlp_model** model) {
  return mlp_import_as(path, nullptr, nullptr, 0, model);
}

mlp_status mlp_import_as(const char* path, const char* task, const mlp_schema* names, int flags,
                         mlp_model** model) {
  return client::status_of([&] {
    require(model, "the address for the new handle");
    *model = nullptr;
    require(path, "the path");
    Network named;
    if (names != nullptr) read_names(names, named);
    ImportRequest request{task == nullptr ? "" : task,
                          (flags & MLP_IMPORT_PROBABILITIES) != 0,
                          {},
                          named.targets,
                          named.classes};
    for (const Column& column : named.columns) request.features.push_back(column.name);
    latest_import = import_model(path, request);
    *model = latest_import.model.release();
    return MLP_OK;
  });
}

int mlp_import_has_guessed_task() { return latest_import.task_is_guessed ? 1 : 0; }

const char* mlp_import_data_file(int64_t index) {
  const Texts& files = latest_import.data_files;
  return index >= 0 && index < std::ssize(files) ? files[index].c_str() : nullptr;
}

mlp_status mlp_export(const mlp_model* model, const char* path, int flags) {
  return client::status_of([&] {
    const Bytes bytes = exported(model, path, nullptr, flags);
    if ((flags & MLP_FILE_FORCE) == 0 && !may_replace(path, bytes)) {
      fail(MLP_ERROR_FILE, "{}: will not replace a file of another kind unless forced", path);
    }
    const auto file = make<client::Output>(mlp_output_open, path, flags & MLP_FILE_FORCE);
    check(mlp_output_write(file.get(), bytes.data(), bytes.size()));
    return mlp_output_commit(file.get());
  });
}

mlp_status mlp_export_memory(const mlp_model* model, const char* path, const char* precision,
                             int flags, void** bytes, size_t* size) {
  return client::status_of([&] {
    require(bytes, "the address for the bytes");
    *bytes = nullptr;
    require(size, "the address for the size");
    const Bytes content = exported(model, path, precision, flags);
    char* const copy = Allocator<char>().allocate(content.size());
    std::ranges::copy(content, copy);
    *bytes = copy;
    *size = content.size();
    return MLP_OK;
  });
}

const char* mlp_export_summary() { return latest_summary.c_str(); }
