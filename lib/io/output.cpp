#include "io/output.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <vector>

#include "core/names.hpp"

namespace mlp::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCannotWrite = "cannot write";
constexpr mode_t kUsualMode = 0666;  // less the umask

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

bool names_descriptor(const fs::path& path) {
  std::error_code ignored;
  return fs::equivalent(folder_of(path), "/proc/self/fd", ignored);
}

// Where a chain of symbolic links ends, which need not exist.
fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;  // the kernel's limit, so stat() reports a longer chain
  for (int links = 0; links <= kMostLinks; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link || names_descriptor(path)) break;
    path = folder_of(path) / next;
  }
  return path;
}

bool is_named(int descriptor, const char* name) {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor, &held) == 0 && lstat(name, &named) == 0 && held.st_dev == named.st_dev &&
         held.st_ino == named.st_ino;
}

// A draft is locked for as long as its writer lives.
void remove_if_abandoned(const char* name) {
  const Descriptor file(open(name, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (file.is_open() && flock(file.get(), LOCK_EX | LOCK_NB) == 0 && is_named(file.get(), name)) {
    unlink(name);
  }
}

void check_may_replace(const fs::path& target, const struct stat& old) {
  struct stat folder {};
  const uid_t user = geteuid();
  if (stat(folder_of(target).c_str(), &folder) == 0 && (folder.st_mode & S_ISVTX) != 0 &&
      user != 0 && user != old.st_uid && user != folder.st_uid) {
    fail(MLP_ERROR_FILE, "cannot replace another user's file in a shared folder");
  }
}

void copy_permissions(const struct stat& old, int descriptor) {
  // Only root may give a file away. If even the group cannot be kept, the group that the file gets
  // instead must gain nothing.
  const bool same_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                          fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  const mode_t mode = old.st_mode & 0777U;
  fchmod(descriptor, same_group ? mode : mode & (0707U | mode << 3U));
}

// EINVAL: the file system has nothing to flush.
bool flush(int descriptor) { return fsync(descriptor) == 0 || errno == EINVAL; }

}  // namespace

Output::Output(const std::string& path, Draft draft) : target_(follow_links(path)) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail_with_errno(kCannotWrite);
  if (exists && S_ISDIR(old.st_mode)) fail(MLP_ERROR_FILE, "cannot write: it is a folder");
  if (exists && names_descriptor(target_)) {
    // Opening it anew would lose the position of `>> log`.
    const auto number = static_cast<int>(parse_integer(target_.filename().string()));
    sink_ = Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 0));
    if (!sink_.is_open()) fail_with_errno(kCannotWrite);
    if ((fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY) {
      fail(MLP_ERROR_FILE, "cannot write: it is open for reading only");
    }
  } else if (exists && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) {
    fail_with_errno(kCannotWrite);
  }
  in_place_ = sink_.is_open() || (exists && !S_ISREG(old.st_mode));
  // The host may change its folder before the commit.
  target_ = fs::absolute(target_);
  if (in_place_) return;
  if (exists) check_may_replace(target_, old);
  create_draft(draft);
  if (exists) copy_permissions(old, draft_.descriptor());
}

Output::~Output() {
  if (!draft_name_.empty()) unlink(draft_name_.c_str());
}

void Output::create_draft(Draft draft) {
  // Giving the file a name later takes /proc. NFS and Lustre have no O_TMPFILE.
  if (draft == Draft::unnamed_if_possible && access("/proc/self/fd", X_OK) == 0) {
    Descriptor file(open(folder_of(target_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, kUsualMode));
    if (file.is_open()) {
      flock(file.get(), LOCK_EX);
      draft_ = FileStorage(std::move(file));
      return;
    }
  }
  claim_draft_name([&](const char* name) {
    Descriptor file(open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, kUsualMode));
    if (!file.is_open()) return false;
    flock(file.get(), LOCK_EX);
    draft_ = FileStorage(std::move(file));
    errno = EEXIST;  // if another writer took it for abandoned just before the lock
    return is_named(draft_.descriptor(), name);
  });
}

// Names are reused, so that the next save clears away what a killed one left. They include the
// host's name because on a cluster's file system a lock may hold on one node only.
void Output::claim_draft_name(const std::function<bool(const char*)>& create) {
  constexpr std::size_t kLongestStem = 128;
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string stem = target_.filename().string().substr(0, kLongestStem);
  for (Index slot = 0;; ++slot) {
    const std::string name =
        folder_of(target_) / concat(".", stem, ".", host.data(), ".", slot, ".tmp");
    remove_if_abandoned(name.c_str());
    if (create(name.c_str())) {
      draft_name_ = name;
      return;
    }
    if (errno != EEXIST) fail_with_errno(kCannotWrite);
  }
}

void Output::send(std::span<const std::byte> bytes) {
  // Opened late, because opening a pipe waits for its reader and closing it ends the reader's
  // input.
  if (!sink_.is_open()) sink_ = Descriptor(open(target_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  if (!sink_.is_open()) fail_with_errno(kCannotWrite);
  while (!bytes.empty()) {
    const ssize_t count = write(sink_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno(kCannotWrite);
    bytes = bytes.subspan(count);
  }
}

void Output::append(std::span<const std::byte> bytes) {
  if (!std::exchange(usable_, false)) fail(MLP_ERROR_FILE, "the output is committed or has failed");
  if (in_place_) {
    send(bytes);
  } else {
    draft_.write(appended_, bytes);
  }
  appended_ += std::ssize(bytes);
  usable_ = true;
}

WritableStorage& Output::storage() {
  if (draft_.descriptor() < 0) {
    std::error_code ignored;
    std::string name = fs::temp_directory_path(ignored) / "mlp-XXXXXX";
    Descriptor file(mkostemp(name.data(), O_CLOEXEC));
    if (!file.is_open()) fail_with_errno("cannot make a temporary file");
    unlink(name.c_str());
    draft_ = FileStorage(std::move(file));
  }
  return draft_;
}

void Output::commit() {
  append({});
  usable_ = false;
  if (!in_place_) return replace_target();
  const Range all{0, draft_.descriptor() < 0 ? 0 : draft_.size()};
  std::vector<std::byte> buffer(std::min(all.end, Index{1} << 20U));
  for (Index offset = 0; offset < all.end; offset += std::ssize(buffer)) {
    const auto piece = std::span(buffer).first(all.chunk(offset, std::ssize(buffer)).size());
    draft_.read(offset, piece);
    send(piece);
  }
  sink_ = Descriptor();
}

void Output::replace_target() {
  if (!flush(draft_.descriptor())) fail_with_errno(kCannotWrite);
  if (draft_name_.empty()) {
    const std::string unnamed = concat("/proc/self/fd/", draft_.descriptor());
    claim_draft_name([&](const char* name) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (rename(draft_name_.c_str(), target_.c_str()) != 0) fail_with_errno("cannot replace");
  draft_name_.clear();
  flock(draft_.descriptor(), LOCK_UN);  // at once: other programs' HDF5 refuses a locked file
  const Descriptor folder(open(folder_of(target_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.is_open() && !flush(folder.get())) fail_with_errno("cannot flush the folder");
}

}  // namespace mlp::io
