// Markup that keeps users' text as text.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mlp::report {

using Index = std::int64_t;

// The only way into an Html is markup() below, which escapes every string that it is given.
class Html {
 public:
  Html& operator+=(const Html& more) {
    source_ += more.source_;
    return *this;
  }
  [[nodiscard]] const std::string& source() const { return source_; }

  template <class... Values>
  friend Html markup(const char* pattern, const Values&... values);

 private:
  std::string source_;
};

std::string escaped(std::string_view text);

// Formats `pattern`, a literal, as fmt does.
template <class... Values>
Html markup(const char* pattern, const Values&... values) {
  [[maybe_unused]] const auto safe = []<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, Html>) {
      return std::string_view(value.source());
    } else if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else {
      return escaped(value);
    }
  };
  Html result;
  result.source_ = fmt::format(fmt::runtime(pattern), safe(values)...);
  return result;
}

// Numbers for people: four digits, "12,345" and "97.5%". NaN is a dash.
std::string rounded(double value);
std::string grouped(Index count);
std::string percent(double fraction);

// At most `characters` of UTF-8 text, with an ellipsis for what is cut.
std::string shortened(std::string_view text, Index characters);

using Row = std::vector<std::string>;
// The first `text_columns` are set flush left, and the others flush right.
Html table(const Row& heading, const std::vector<Row>& rows, Index text_columns = 1);
// Headline figures, each a label and a value.
Html tiles(const std::vector<std::pair<std::string, std::string>>& figures);
Html figure(std::string_view caption, const Html& content);

}  // namespace mlp::report
