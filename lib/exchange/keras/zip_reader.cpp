#include "exchange/keras/zip_reader.hpp"

#include <zip.h>

namespace mlp::exchange {

ZipReader::ZipReader(const std::filesystem::path& path)
    : archive_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard),
      file_bytes_(std::filesystem::file_size(path)) {
  if (!archive_) fail(MLP_ERROR_FORMAT, "the zip archive is truncated or damaged");
}

bool ZipReader::has(const char* member) const {
  return zip_name_locate(archive_.get(), member, 0) >= 0;
}

Bytes ZipReader::read(const char* member, std::uint64_t limit) const {
  // Trained weights hardly compress, so a far higher ratio than this is no model.
  constexpr std::uint64_t kMaxRatio = 100;
  constexpr std::uint64_t kAlwaysAllowed = std::uint64_t{64} << 20;
  limit = std::min(limit, std::max(kAlwaysAllowed, kMaxRatio * file_bytes_));

  zip_stat_t entry;
  const std::unique_ptr<zip_file_t, client::Deleter<zip_fclose>> file(
      zip_fopen(archive_.get(), member, 0));
  if (!file || zip_stat(archive_.get(), member, 0, &entry) != 0) {
    fail(MLP_ERROR_FORMAT, "{}: {}", member, zip_strerror(archive_.get()));
  }
  if (entry.size > limit) {
    fail(MLP_ERROR_LIMIT, "{} unpacks to {} bytes, which is past the limit of {}", member,
         entry.size, limit);
  }
  Bytes bytes(entry.size);
  char beyond = 0;  // the checksum is tested on reaching the end
  if (zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      zip_fread(file.get(), &beyond, 1) != 0) {
    fail(MLP_ERROR_FORMAT, "{} is truncated or damaged", member);
  }
  return bytes;
}

}  // namespace mlp::exchange
