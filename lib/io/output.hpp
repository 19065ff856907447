#pragma once

#include <filesystem>
#include <functional>

#include "io/storage.hpp"

namespace mlp::io {

// A file that takes the place of `path` at the commit, whole and on disk, or never. Symbolic links
// are followed, and the old file's permissions kept. A device, a pipe or an open descriptor such as
// /dev/stdout cannot be replaced, and is written to instead.
class Output {
 public:
  // Whether the new file has a name before the commit. Without one, a crash leaves nothing behind.
  enum class Draft { unnamed_if_possible, named };

  // Throws if the commit is bound to be refused.
  explicit Output(const std::string& path, Draft draft = Draft::unnamed_if_possible);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // Use one of these two.
  void append(std::span<const std::byte> bytes);
  WritableStorage& storage();

  void commit();

 private:
  void create_draft(Draft draft);
  void claim_draft_name(const std::function<bool(const char*)>& create);
  void send(std::span<const std::byte> bytes);
  void replace_target();

  std::filesystem::path target_;
  bool in_place_ = false;
  Descriptor sink_;    // the target, when it is written in place
  FileStorage draft_;  // for a target written in place, only if storage() is used
  std::string draft_name_;
  Index appended_ = 0;
  bool usable_ = true;
};

}  // namespace mlp::io
