// What the text of one cell means. Nothing here depends on the locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mlp::table {

// Without the spaces around it, invisible ones too.
std::string_view trimmed(std::string_view text);
// With ASCII letters in lower case.
std::string lowered(std::string_view text);
// In Unicode's composed form, so that é is one word however it was typed. Nothing unless `text` is
// UTF-8 without a NUL.
std::optional<std::string> composed(std::string_view text);
// The same for a name, a label or a category. Throws, naming `place`, unless it may be one.
std::string checked_word(std::string_view text, std::string_view place);
// What is left of a word when letter case and the width of its letters do not count.
std::string folded(std::string_view text);
// The trimmed parts of `text` between any of `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators);
// The same without the empty ones.
std::vector<std::string> list_items(std::string_view list, std::string_view separators = ",");
// In quotes and cut short, for a message.
std::string shown(std::string_view text);

// The whole of trimmed `text` as a finite number with the decimal `mark`. It may have a plus sign,
// a Fortran exponent, and separators between groups of three digits.
std::optional<double> parse_number(std::string_view text, char mark);
// With either mark; where both fit, with the point.
std::optional<double> parse_number(std::string_view text);
// Whether `text` is digits, after any sign.
bool is_integer(std::string_view text);
// The only mark with which `text` is a number, or else 0.
char evident_mark(std::string_view text);

// The values that stand for a missing one.
class Gaps {
 public:
  Gaps() : Gaps("", "") {}
  // `list` adds to the usual ones, and those in `except` are ordinary words among words.
  Gaps(std::string_view list, std::string_view except);

  // In a column of numbers letter case does not count. Among words it does: Na is sodium.
  [[nodiscard]] bool has(std::string_view text, bool among_numbers) const;
  [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }

 private:
  std::vector<std::string> words_;
  std::vector<std::string> exceptions_;
  std::vector<double> numbers_;
};

}  // namespace mlp::table
