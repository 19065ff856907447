#include "io/hdf5/reader.hpp"

#include <array>
#include <cstring>
#include <filesystem>

namespace mlp::io {
namespace {

using NameList = std::vector<std::string>;

// For the iterations over links and over attributes, whose third arguments differ.
constexpr auto kCollectName = [](hid_t /*parent*/, const char* name, const auto* /*info*/,
                                 void* names) {
  return in_callback([&] { static_cast<NameList*>(names)->emplace_back(name); });
};

herr_t refuse_link(const char* /*parent_file*/, const char* /*parent_group*/, const char* file,
                   const char* /*object*/, unsigned* /*flags*/, hid_t /*access*/, void* /*data*/) {
  return in_callback([&] { fail_external("is a link to", file); });
}

std::shared_ptr<InputFile> prepare(std::shared_ptr<const Storage> storage) {
  if (!has_hdf5_signature(*storage)) {
    fail(MLP_ERROR_FORMAT, storage->size() == 0 ? "the file is empty" : "not an HDF5 file");
  }
  auto file = std::make_shared<InputFile>();
  file->storage = std::move(storage);
  file->access = Id(H5Pcreate(H5P_DATASET_ACCESS));
  return file;
}

Id open_object(const InputFile& file, hid_t parent, const char* name) {
  Id object(H5Oopen(parent, name, file.access));
  if (!file.allows_external() || H5Iget_type(object) != H5I_DATASET) return object;
  // Only this call heeds where external storage is to be found, and only on a closed array.
  object = Id();
  return Id(H5Dopen2(parent, name, file.access));
}

}  // namespace

bool has_hdf5_signature(const Storage& storage) {
  constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";
  // It follows a user block, such as MATLAB's, of 512 bytes times a power of two.
  const Index last = storage.size() - std::ssize(kSignature);
  for (Index offset = 0; offset <= last; offset = std::max<Index>(512, 2 * offset)) {
    std::array<std::byte, kSignature.size()> bytes{};
    storage.read(offset, bytes);
    if (std::memcmp(bytes.data(), kSignature.data(), bytes.size()) == 0) return true;
  }
  return false;
}

void fail_external(std::string_view how, std::string_view other_file) {
  fail(MLP_ERROR_FILE, "it ", how, " another file, '", other_file,
       "', and reading external files was not allowed");
}

Node::Node(std::shared_ptr<const InputFile> file, Id id, std::string path)
    : file_(std::move(file)), id_(std::move(id)), path_(std::move(path)) {}

Node::Node(std::shared_ptr<const Storage> storage) : path_("/") {
  const auto file = prepare(std::move(storage));
  file->driver = std::make_unique<Driver>(*file->storage);
  check(H5Pset_elink_cb(file->access, refuse_link, nullptr));
  file->id = Id(H5Fopen("libmlp", H5F_ACC_RDONLY, file->driver->access()));
  id_ = Id(H5Gopen2(file->id, "/", H5P_DEFAULT));
  file_ = file;
}

Node Node::open_with_external(const std::string& path) {
  const auto file = prepare(FileStorage::open(path));
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  check(H5Pset_efile_prefix(file->access, "${ORIGIN}"));
  file->id = Id(H5Fopen(std::filesystem::absolute(path).c_str(), H5F_ACC_RDONLY, access));
  return {file, Id(H5Gopen2(file->id, "/", H5P_DEFAULT)), "/"};
}

std::string Node::path_of(const std::string& name) const {
  if (name.starts_with('/')) return name;
  return concat(path_, path_.ends_with('/') ? "" : "/", name);
}

std::optional<Node> Node::find(const std::string& name) const {
  return at_place(path_of(name), [&]() -> std::optional<Node> {
    // A step at a time, because HDF5 reports a missing group as it does a damaged one.
    Id found;
    hid_t parent = name.starts_with('/') ? static_cast<hid_t>(file_->id) : id();
    for (const auto& step : std::filesystem::path(name).relative_path()) {
      if (step.empty() || step == ".") continue;
      if (H5Iget_type(parent) == H5I_DATASET ||
          check(H5Lexists(parent, step.c_str(), file_->access)) == 0) {
        return {};
      }
      found = open_object(*file_, parent, step.c_str());
      parent = found;
    }
    if (found < 0) found = Id(H5Oopen(parent, ".", file_->access));
    return Node(file_, std::move(found), path_of(name));
  });
}

Node Node::at(const std::string& name) const {
  std::optional<Node> found = find(name);
  if (!found) fail(MLP_ERROR_FORMAT, "there is no ", path_of(name));
  return std::move(*found);
}

bool Node::has_attribute(const std::string& name) const {
  return check(H5Aexists(id_, name.c_str())) > 0;
}

NameList Node::child_names() const {
  if (is_array()) fail(MLP_ERROR_FORMAT, path_, " is not a group");
  NameList names;
  check(H5Literate(id_, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, kCollectName, &names));
  std::sort(names.begin(), names.end());
  return names;
}

NameList Node::descendant_names() const {
  NameList names;
  check(H5Lvisit(id_, H5_INDEX_NAME, H5_ITER_NATIVE, kCollectName, &names));
  std::sort(names.begin(), names.end());
  return names;
}

NameList Node::attribute_names() const {
  NameList names;
  check(H5Aiterate2(id_, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, kCollectName, &names));
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace mlp::io
