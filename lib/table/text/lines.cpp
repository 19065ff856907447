#include "table/text/lines.hpp"

#include <algorithm>

#include "table/cell.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

constexpr Index kChunkBytes = 1 << 16;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Returns whether there was more.
bool append_chunk(ByteStream& bytes, std::string& to) {
  const std::size_t held = to.size();
  to.resize(held + kChunkBytes);
  to.resize(held + bytes.read(to.data() + held, kChunkBytes));
  return to.size() > held;
}

}  // namespace

Lines::Lines(ByteStream bytes, const TextFormat& format)
    : bytes_(std::move(bytes)), footer_lines_(format.footer_lines) {
  if (!format.encoding.empty()) decoder_.emplace(format.encoding);
}

bool Lines::fill() {
  if (ended_) return false;
  if (!keeps_all_) {
    text_.erase(0, position_);
    position_ = 0;
  }
  const std::size_t held = text_.size();
  const bool more = append_chunk(bytes_, decoder_ ? undecoded_ : text_);
  const bool valid =
      !decoder_ || (decoder_->decode(undecoded_, text_) && (more || undecoded_.empty()));
  unify_line_ends(held);
  if (!valid) {
    fail(MLP_ERROR_FORMAT, "{}, line {}: the text is not in the encoding that --encoding names",
         path(), number_ + 1 + std::count(text_.begin() + position_, text_.end(), '\n'));
  }
  ended_ = !more;
  if (ended_ && !text_.empty() && text_.back() != '\n') text_ += '\n';
  if (footer_lines_ > 0) lines_held_ += std::count(text_.begin() + held, text_.end(), '\n');
  return true;
}

void Lines::unify_line_ends(std::size_t from) {
  if (!after_carriage_return_ && text_.find('\r', from) == std::string::npos) return;
  char* to = text_.data() + from;
  bool after_return = after_carriage_return_;
  for (const char byte : std::string_view(text_).substr(from)) {
    *to = byte == '\r' ? '\n' : byte;
    to += after_return && byte == '\n' ? 0 : 1;
    after_return = byte == '\r';
  }
  after_carriage_return_ = after_return;
  text_.resize(to - text_.data());
}

std::optional<std::string_view> Lines::next() {
  std::size_t length = 0;
  for (;;) {
    const std::size_t end = text_.find('\n', position_ + length);
    length = std::min(end, text_.size()) - position_;
    if (length > kMaxRowBytes) {
      fail(MLP_ERROR_LIMIT, "{}, line {} is longer than the limit of {} MiB", path(), number_ + 1,
           kMaxRowBytes >> 20U);
    }
    if (end != std::string::npos && (footer_lines_ == 0 || lines_held_ - number_ > footer_lines_))
      break;
    if (!fill()) return std::nullopt;
  }
  if (keeps_all_ && position_ > 2 * kMaxRowBytes) {
    fail(MLP_ERROR_LIMIT, "{} has no table within the limit of its first {} MiB", path(),
         2 * kMaxRowBytes >> 20U);
  }
  std::string_view line = std::string_view(text_).substr(position_, length);
  position_ += length + 1;
  ++number_;
  // On any line, since files get joined end to end.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return line;
}

std::vector<std::string> Lines::excerpt(Index first, Index last) {
  rewind(first - 1);
  std::vector<std::string> lines;
  std::optional<std::string_view> line;
  for (Index bytes = 0; bytes < (1 << 22) && number_ < last && (line = next());)
    bytes += std::ssize(lines.emplace_back(trimmed(*line)));
  return lines;
}

void Lines::rewind(Index skipped) {
  position_ = 0;
  number_ = 0;
  while (number_ < skipped && next()) {
  }
}

}  // namespace mlp::table
