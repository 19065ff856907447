#include "table/cell.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>

#include "table/fail.hpp"
#include "table/limits.hpp"

namespace mlp::table {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kNoBreakSpace = "\u00A0";
constexpr std::string_view kNarrowSpace = "\u202F";

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

char lower(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 32) : byte; }

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Returns how many there were.
std::size_t move_digits(std::string_view& text, std::string& to) {
  const std::size_t count = std::find_if_not(text.begin(), text.end(), is_digit) - text.begin();
  to.append(text.substr(0, count));
  text.remove_prefix(count);
  return count;
}

std::optional<std::string> normalised(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
      static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> release(mapped, std::free);
  if (size < 0) return std::nullopt;
  return std::string(mapped, mapped + size);
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end()) return std::nullopt;
  if (error == std::errc::result_out_of_range && lowered(text).find("e-") != std::string::npos) {
    return 0.0;
  }
  return error == std::errc() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  static constexpr std::array kPadding{" "sv,      "\t"sv,        "\n"sv,       "\0"sv,
                                       "\x1A"sv,   kNoBreakSpace, kNarrowSpace, "\u200B"sv,
                                       "\uFEFF"sv, "\u3000"sv};
  const auto is_visible = [](char byte) { return byte > ' ' && byte < '\x7F'; };
  for (std::size_t size = 0; size != text.size() && !text.empty();) {
    if (is_visible(text.front()) && is_visible(text.back())) break;
    size = text.size();
    for (const std::string_view padding : kPadding) {
      skip(text, padding);
      if (text.ends_with(padding)) text.remove_suffix(padding.size());
    }
  }
  return text;
}

std::string lowered(std::string_view text) {
  std::string result(text);
  std::transform(result.begin(), result.end(), result.begin(), lower);
  return result;
}

std::optional<std::string> composed(std::string_view text) {
  return text.find('\0') == std::string_view::npos ? normalised(text, 0) : std::nullopt;
}

std::string checked_word(std::string_view text, std::string_view place) {
  if (std::ssize(text) > kMaxWordBytes)
    fail(MLP_ERROR_LIMIT, "{}: a text is longer than the limit of {} bytes", place, kMaxWordBytes);
  if (std::optional<std::string> word = composed(text)) return *word;
  fail(MLP_ERROR_FORMAT,
       "{} is not UTF-8 text. For a table, name the encoding, as in --encoding CP1252", place);
}

std::string folded(std::string_view text) {
  return normalised(trimmed(text), UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE)
      .value_or(std::string(text));
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t first = 0, end = 0; first <= text.size(); first = end + 1) {
    end = std::min(text.find_first_of(separators, first), text.size());
    parts.emplace_back(trimmed(text.substr(first, end - first)));
  }
  return parts;
}

std::vector<std::string> list_items(std::string_view list, std::string_view separators) {
  std::vector<std::string> items = split(list, separators);
  std::erase(items, "");
  return items;
}

std::string shown(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 60);
  while (size < text.size() && size > 0 && (text[size] & 0xC0) == 0x80) --size;  // whole characters
  std::string start(text.substr(0, size));
  std::replace(start.begin(), start.end(), '\0', '?');
  return "'" + start + (size < text.size() ? "...'" : "'");
}

std::optional<double> parse_number(std::string_view text, char mark) {
  if (mark == '.') {
    if (const std::optional<double> value = parse_plain(text)) return value;
  }
  std::string plain;
  if (skip(text, "-") || skip(text, "\u2212")) {
    plain = "-";
  } else {
    skip(text, "+");
  }
  const bool leading_zero = text.starts_with('0');
  const std::size_t digits = move_digits(text, plain);
  if (digits >= 1 && digits <= 3 && !leading_zero) {
    for (const std::string_view separator :
         {mark == '.' ? ","sv : "."sv, " "sv, "'"sv, kNoBreakSpace, kNarrowSpace}) {
      if (!text.starts_with(separator)) continue;
      while (skip(text, separator)) {
        if (move_digits(text, plain) != 3) return std::nullopt;
      }
      break;
    }
  }
  const bool has_mark = skip(text, {&mark, 1});
  plain += '.';
  if (move_digits(text, plain) + digits == 0) return std::nullopt;
  if (text.empty()) return parse_plain(plain);
  // Fortran writes D for double precision, and drops the letter before three digits: 1.0-100.
  const bool has_letter = lower(text.front()) == 'e' || lower(text.front()) == 'd';
  if (!has_letter && !(has_mark && text.size() == 4 && (text[0] == '+' || text[0] == '-'))) {
    return std::nullopt;
  }
  return parse_plain(plain.append("e").append(text.substr(has_letter ? 1 : 0)));
}

std::optional<double> parse_number(std::string_view text) {
  const std::optional<double> value = parse_number(text, '.');
  return value ? value : parse_number(text, ',');
}

bool is_integer(std::string_view text) {
  if (!skip(text, "-")) skip(text, "+");
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

char evident_mark(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) return 0;
  const bool point = parse_number(text, '.').has_value();
  if (point == parse_number(text, ',').has_value()) return 0;
  return point ? '.' : ',';
}

Gaps::Gaps(std::string_view list, std::string_view except)
    : words_{"NA", "NaN", "nan", "-nan", "?", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null"},
      exceptions_(list_items(except)) {
  for (std::string& item : list_items(list)) {
    if (const std::optional<double> number = parse_number(item)) numbers_.push_back(*number);
    words_.push_back(std::move(item));
  }
}

bool Gaps::has(std::string_view text, bool among_numbers) const {
  if (!among_numbers &&
      std::find(exceptions_.begin(), exceptions_.end(), text) != exceptions_.end())
    return false;
  return text.empty() || std::any_of(words_.begin(), words_.end(), [&](const std::string& word) {
           return word.size() == text.size() &&
                  (word == text || (among_numbers && lowered(word) == lowered(text)));
         });
}

}  // namespace mlp::table
