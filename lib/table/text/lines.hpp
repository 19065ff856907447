#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "table/files/bytes.hpp"
#include "table/request.hpp"

namespace mlp::table {

// The lines of a text as UTF-8, whatever its line ends. Until forget() is called, all that has been
// read is kept, so that a pipe too can be looked at first and then read from its start.
class Lines {
 public:
  Lines(ByteStream bytes, const TextFormat& format);

  // The next line above the footer, without its end. It lasts until the next call.
  std::optional<std::string_view> next();
  // Of the latest line, from 1.
  [[nodiscard]] Index number() const { return number_; }
  [[nodiscard]] const std::string& path() const { return bytes_.path(); }

  // The lines from `first` to `last`, trimmed, or their first few megabytes.
  std::vector<std::string> excerpt(Index first, Index last);
  // Starts again after the first `skipped` lines.
  void rewind(Index skipped);
  void forget() { keeps_all_ = false; }

 private:
  bool fill();
  void unify_line_ends(std::size_t from);

  ByteStream bytes_;
  std::optional<Decoder> decoder_;
  std::string undecoded_;
  std::string text_;
  std::size_t position_ = 0;
  Index number_ = 0;
  Index footer_lines_;
  Index lines_held_ = 0;  // from the start of the text; counted only if there is a footer
  bool after_carriage_return_ = false;
  bool keeps_all_ = true;
  bool ended_ = false;
};

}  // namespace mlp::table
