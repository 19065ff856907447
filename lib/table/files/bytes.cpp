#include "table/files/bytes.hpp"

#include <iconv.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "table/fail.hpp"

namespace mlp::table {

ByteStream::ByteStream(const std::string& path) : path_(path) {
  const std::shared_ptr<gzFile_s> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) fail(MLP_ERROR_FILE, "cannot open {}: {}", path, std::strerror(errno));
  gzbuffer(file.get(), 1U << 16U);
  reader_ = [file](char* to, Index size) {
    const auto count = static_cast<Index>(gzfread(to, 1, size, file.get()));
    int error = Z_OK;
    const char* const message = gzerror(file.get(), &error);  // begins with the path
    if (error == Z_ERRNO) fail(MLP_ERROR_FILE, "cannot read {}", message);
    if (error != Z_OK) fail(MLP_ERROR_FORMAT, "{}: the gzip data is truncated or damaged", message);
    return count;
  };
}

std::string_view ByteStream::peek(Index size) {
  if (const Index have = std::ssize(peeked_); have < size) {
    peeked_.resize(size);
    peeked_.resize(have + reader_(peeked_.data() + have, size - have));
  }
  return std::string_view(peeked_).substr(0, size);
}

Index ByteStream::read(char* to, Index size) {
  const auto held = static_cast<Index>(peeked_.copy(to, size));
  peeked_.erase(0, held);
  return held + reader_(to + held, size - held);
}

Decoder::Decoder(const std::string& encoding) : converter_(nullptr, iconv_close) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    fail(MLP_ERROR_ARGUMENT, "unknown encoding '{}'; iconv --list shows the names", encoding);
  }
  converter_.reset(opened);
}

bool Decoder::decode(std::string& bytes, std::string& text) {
  constexpr std::size_t kMostGrowth = 4;  // a character is at least one byte, and at most four
  char* from = bytes.data();
  std::size_t left = bytes.size();
  std::size_t room = left * kMostGrowth;
  text.resize(text.size() + room);
  char* to = text.data() + text.size() - room;
  const bool invalid =
      iconv(converter_.get(), &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ;
  text.resize(text.size() - room);
  bytes.erase(0, bytes.size() - left);
  return !invalid;
}

}  // namespace mlp::table
