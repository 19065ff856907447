#include "report/html.hpp"

#include <cmath>

namespace mlp::report {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char character : text) {
    switch (character) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case '\'': result += "&#39;"; break;
      default: result += character;
    }
  }
  return result;
}

std::string rounded(double value) {
  if (std::isnan(value)) return "–";
  const bool whole = std::abs(value) >= 1000 && std::abs(value) < 1e9;
  return whole ? grouped(std::llround(value)) : fmt::format("{:.4g}", value);
}

std::string grouped(Index count) {
  if (std::abs(count) < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", grouped(count / 1000), std::abs(count % 1000));
}

std::string percent(double fraction) {
  return std::isnan(fraction) ? "–" : fmt::format("{:.2f}%", 100 * fraction);
}

std::string shortened(std::string_view text, Index characters) {
  std::size_t cut = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((text[at] & 0xc0) == 0x80) continue;  // within a character
    if (characters-- == 0) return fmt::format("{}…", text.substr(0, cut));
    cut = at;
  }
  return std::string(text);
}

Html table(const Row& heading, const std::vector<Row>& rows, Index text_columns) {
  const auto line = [&](const Row& row, std::string_view tag) {
    Html cells;
    for (Index column = 0; const std::string& cell : row) {
      cells +=
          markup(column++ < text_columns ? "<{0}>{1}</{0}>" : "<{0} class=n>{1}</{0}>", tag, cell);
    }
    return markup("<tr>{}</tr>\n", cells);
  };
  Html lines = line(heading, "th");
  for (const Row& row : rows) lines += line(row, "td");
  return markup("<table>\n{}</table>\n", lines);
}

Html tiles(const std::vector<std::pair<std::string, std::string>>& figures) {
  Html items;
  for (const auto& [label, value] : figures) {
    items += markup("<div><dt>{}</dt><dd>{}</dd></div>", label, value);
  }
  return markup("<dl class=tiles>{}</dl>\n", items);
}

Html figure(std::string_view caption, const Html& content) {
  return markup("<figure><figcaption>{}</figcaption>\n{}</figure>\n", caption, content);
}

}  // namespace mlp::report
