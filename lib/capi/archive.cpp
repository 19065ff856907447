#include "io/foreign/archive.hpp"

#include "capi/handles.hpp"

using namespace mlp;
using namespace mlp::capi;

struct mlp_archive : io::Archive {
  explicit mlp_archive(io::Archive archive) : Archive(std::move(archive)) {}
};
struct mlp_array : io::LoadedArray {
  explicit mlp_array(io::LoadedArray array) : LoadedArray(std::move(array)) {}
};

namespace {

const io::Archive::Entry& entry_of(const mlp_archive* archive, Index index) {
  return item(deref(archive, "archive").entries(), index, "array");
}

}  // namespace

mlp_status mlp_archive_open(const char* path, int flags, mlp_archive** archive) {
  return create(archive, [&] {
    return io::Archive(checked_path(path), (flags & MLP_FILE_ALLOW_EXTERNAL) != 0);
  });
}

mlp_status mlp_archive_open_memory(const void* bytes, size_t size, mlp_archive** archive) {
  return create(archive, [&] {
    return io::Archive(std::make_shared<io::BorrowedStorage>(non_null(bytes, "bytes"), size));
  });
}

void mlp_archive_free(mlp_archive* archive) { delete archive; }

int64_t mlp_archive_arrays(const mlp_archive* archive) {
  return accessor([&] { return std::ssize(deref(archive, "archive").entries()); });
}

const char* mlp_archive_array_name(const mlp_archive* archive, int64_t index) {
  return accessor([&] { return entry_of(archive, index).name.c_str(); });
}

const char* mlp_archive_array_summary(const mlp_archive* archive, int64_t index) {
  return accessor([&] { return entry_of(archive, index).summary.c_str(); });
}

mlp_status mlp_archive_read(const mlp_archive* archive, const char* name, mlp_array** array) {
  return create(array, [&] { return deref(archive, "archive").read(non_null(name, "name")); });
}

mlp_status mlp_archive_read_attribute(const mlp_archive* archive, const char* object,
                                      const char* name, mlp_array** array) {
  return guarded([&] {
    deref(array, "the address for the new handle") = nullptr;
    auto found = deref(archive, "archive")
                     .read_attribute(non_null(object, "object"), non_null(name, "name"));
    if (found) *array = std::make_unique<mlp_array>(std::move(*found)).release();
  });
}

void mlp_array_free(mlp_array* array) { delete array; }

int mlp_array_rank(const mlp_array* array) {
  return accessor([&] { return static_cast<int>(deref(array, "array").shape.size()); });
}

int64_t mlp_array_extent(const mlp_array* array, int dimension) {
  return accessor([&] { return item(deref(array, "array").shape, dimension, "dimension"); });
}

int64_t mlp_array_size(const mlp_array* array) {
  return accessor([&] { return deref(array, "array").size(); });
}

int mlp_array_type(const mlp_array* array) {
  return accessor([&] { return deref(array, "array").type ? static_cast<int>(*array->type) : 0; });
}

const void* mlp_array_data(const mlp_array* array) {
  return accessor([&]() -> const void* { return deref(array, "array").numbers.get(); });
}

const char* mlp_array_text(const mlp_array* array, int64_t index) {
  return accessor([&] { return item(deref(array, "array").texts, index, "text").c_str(); });
}
