#include "io/file_kind.hpp"

#include <sys/stat.h>

#include "io/hdf5/values.hpp"

namespace mlp::io {
namespace {

constexpr std::int64_t kFormatVersion = 2;

// For libmlp's own kinds, also the value of the attribute "format".
std::string_view kind_name(mlp_file_kind kind) {
  switch (kind) {
    case MLP_KIND_MODEL: return "libmlp model";
    case MLP_KIND_DATASET: return "libmlp dataset";
    case MLP_KIND_PREDICTIONS: return "libmlp predictions";
    default: return "foreign HDF5";
  }
}

mlp_file_kind kind_of(const Node& root) {
  const std::string name = text_attribute(root, "format");
  for (const mlp_file_kind kind : {MLP_KIND_MODEL, MLP_KIND_DATASET, MLP_KIND_PREDICTIONS}) {
    if (name == kind_name(kind)) return kind;
  }
  return MLP_KIND_FOREIGN_HDF5;
}

mlp_file_kind kind_of_regular_file(const std::string& path) {
  const auto storage = FileStorage::open(path);
  if (!has_hdf5_signature(*storage)) return MLP_KIND_OTHER;
  const Hdf5Lock lock;
  return kind_of(Node(storage));
}

}  // namespace

mlp_file_kind identify(const std::string& path) {
  return at_place(path, [&] {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) fail_with_errno("cannot open");
    const bool is_stream = !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
    return is_stream ? MLP_KIND_OTHER : kind_of_regular_file(path);
  });
}

void check_replaceable(const std::string& path, mlp_file_kind kind, int flags) {
  std::error_code ignored;
  if ((flags & MLP_FILE_FORCE) != 0 || !std::filesystem::is_regular_file(path, ignored)) return;
  mlp_file_kind present{};
  try {
    present = kind_of_regular_file(path);
  } catch (const Error& error) {
    fail(MLP_ERROR_FILE, "will not replace a file of unknown kind unless forced: ", error.what());
  }
  if (present != MLP_KIND_OTHER && present != kind) {
    fail(MLP_ERROR_FILE, "will not replace a ", kind_name(present), " file unless forced");
  }
  // A slip of the name must not put a model over a table. A damaged file of ours may be replaced.
  const std::filesystem::path ending = std::filesystem::path(path).extension();
  if (present == MLP_KIND_OTHER && kind != MLP_KIND_OTHER && ending != ".h5" && ending != ".hdf5" &&
      !std::filesystem::is_empty(path, ignored)) {
    fail(MLP_ERROR_FILE, "will not replace a file that is not HDF5 unless forced");
  }
}

void check_output(const std::string& path, mlp_file_kind kind, int flags) {
  at_place(path, [&] {
    check_replaceable(path, kind, flags);
    const Output discarded(path);
  });
}

void write_file(WritableStorage& storage, mlp_file_kind kind, const Contents& contents) {
  write_hdf5(storage, [&](const GroupWriter& root) {
    root.set("format", kind_name(kind));
    root.set("format_version", kFormatVersion);
    contents(root);
  });
}

void write_file(const std::string& path, mlp_file_kind kind, int flags, const Contents& contents) {
  at_place(path, [&] {
    check_replaceable(path, kind, flags);
    Output output(path);
    write_file(output.storage(), kind, contents);
    output.commit();
  });
}

void read_file(std::shared_ptr<const Storage> storage, mlp_file_kind kind,
               const std::function<void(const Node& root)>& read) {
  const Hdf5Lock lock;
  const Node root(std::move(storage));
  if (const mlp_file_kind present = kind_of(root); present != kind) {
    fail(MLP_ERROR_FORMAT, "this is a ", kind_name(present), " file, not a ", kind_name(kind));
  }
  const auto version = Values(root, "format_version").single<std::int64_t>();
  if (version > kFormatVersion) {
    fail(MLP_ERROR_FORMAT, "format version ", version, " is newer than version ", kFormatVersion,
         ", which libmlp " MLP_VERSION " reads; use a newer libmlp");
  }
  if (version < 1) fail(MLP_ERROR_FORMAT, "there is no format version ", version);
  try {
    read(root);
  } catch (const Error& error) {
    if (error.status() != MLP_ERROR_ARGUMENT && error.status() != MLP_ERROR_DATA) throw;
    fail(MLP_ERROR_FORMAT, error.what());
  }
}

}  // namespace mlp::io
