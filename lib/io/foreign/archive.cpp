#include "io/foreign/archive.hpp"

#include "io/foreign/matlab.hpp"
#include "io/foreign/netcdf.hpp"

namespace mlp::io {
namespace {

// Nothing for a group, or for an array that is only its format's bookkeeping.
std::optional<std::string> summary_of(const Node& root, const std::string& name) {
  if (is_matlab_bookkeeping(name)) return {};
  try {
    Node node = root.at(name);
    if (!node.is_array() || is_bare_netcdf_dimension(node)) return {};
    const Values array(std::move(node));
    Shape shape = array.shape();
    const std::string kind = matlab_class(array.node());
    if (!kind.empty()) std::reverse(shape.begin(), shape.end());
    return concat(shape_text(shape), " ", kind.empty() ? array.type_name() : kind);
  } catch (const Error& error) {
    // One bad link should not hide the other arrays. Reading it gives the whole message.
    return error.status() == MLP_ERROR_FILE ? "in another file" : "unreadable";
  }
}

}  // namespace

Archive::Archive(const std::string& path, bool allow_external)
    : name_(path), root_(in_file([&] {
        return allow_external ? Node::open_with_external(path) : Node(FileStorage::open(path));
      })) {}

Archive::Archive(std::shared_ptr<const Storage> storage)
    : name_("the HDF5 file in memory"), root_(in_file([&] { return Node(std::move(storage)); })) {}

const std::vector<Archive::Entry>& Archive::entries() const {
  in_file([&] {
    if (entries_) return;
    std::vector<Entry> found;
    for (const std::string& name : root_.descendant_names()) {
      if (auto summary = summary_of(root_, name))
        found.push_back({"/" + name, std::move(*summary)});
    }
    entries_ = std::move(found);
  });
  return *entries_;
}

LoadedArray Archive::read(const std::string& name) const {
  return in_file([&] {
    const Values array(root_.at(name));
    return matlab_class(array.node()).empty() ? load_netcdf(array) : load_matlab(array);
  });
}

std::optional<LoadedArray> Archive::read_attribute(const std::string& object,
                                                   const std::string& name) const {
  return in_file([&]() -> std::optional<LoadedArray> {
    const Node owner = root_.at(object);
    if (!owner.has_attribute(name)) return {};
    return load_plain(Values(owner, name));
  });
}

}  // namespace mlp::io
