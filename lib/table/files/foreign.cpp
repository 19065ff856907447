#include "table/files/foreign.hpp"

#include <algorithm>
#include <array>

#include "table/cell.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

using namespace std::string_view_literals;

[[noreturn]] void refuse(const std::string& path, std::string_view format,
                         std::string_view remedy) {
  fail(MLP_ERROR_FORMAT, "{} is {}, which mlp does not read. {}", path, format, remedy);
}

struct Signature {
  std::string_view start;
  std::string_view format;
  std::string_view remedy;
};

constexpr std::string_view kSaveAsCsv = "Save the sheet as CSV";
constexpr std::string_view kUnpack = "Unpack it first; only gzip is unpacked on the way";
constexpr std::array<Signature, 12> kSignatures{{
    {"PAR1\x15", "Parquet", "In Python: pandas.read_parquet(FILE).to_csv('rows.csv', index=False)"},
    {"ARROW1\0"sv, "Arrow or Feather",
     "In Python: pandas.read_feather(FILE).to_csv('rows.csv', index=False)"},
    {"MATLAB 5.0 MAT-file", "a MATLAB file from before version 7.3",
     "Save it with -v7.3, or in Python: numpy.save('x.npy', scipy.io.loadmat(FILE)['x'])"},
    {"#!TDV", "binary Tecplot", "Write it from Tecplot as ASCII in point format"},
    {"\x89HDF", "HDF5 in a pipe or gzipped", "Give the unpacked file itself"},
    {"CDF\x01", "NetCDF in a pipe or gzipped", "Give the unpacked file itself"},
    {"CDF\x02", "NetCDF in a pipe or gzipped", "Give the unpacked file itself"},
    {"PK\x03\x04", "a zip archive in a pipe or gzipped", "Give the unpacked file itself"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook", kSaveAsCsv},
    {"BZh91AY", "packed with bzip2", kUnpack},
    {"\xFD\x37zXZ", "packed with xz", kUnpack},
    {"\x28\xB5\x2F\xFD", "packed with zstd", kUnpack},
}};

// What lies between the quotes, if there are any, and otherwise between the `separators`.
Names items_of(const std::string& text, char quote, std::string_view separators) {
  const Names parts = split(text, {&quote, 1});
  Names quoted;
  for (std::size_t at = 1; at < parts.size(); at += 2) quoted.push_back(parts[at]);
  return quoted.empty() ? list_items(text, separators) : quoted;
}

// Only to name the flag: two-byte text has a byte order mark, or a NUL in every other byte.
const char* wide_encoding(std::string_view start) {
  if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return "UTF-16";
  std::array<std::size_t, 2> nuls{};
  for (std::size_t at = 0; at < start.size(); ++at) nuls[at % 2] += start[at] == 0 ? 1 : 0;
  if (std::min(nuls[0], nuls[1]) > 0 || (nuls[0] + nuls[1]) * 3 <= start.size()) return nullptr;
  return nuls[1] > 0 ? "UTF-16LE" : "UTF-16BE";
}

// A label and then INDEX:VALUE with rising indices, on every line. Times such as 12:30 have two
// digits on each side.
bool is_libsvm(const Names& lines) {
  bool has_other_than_times = false;
  for (const std::string& line : lines) {
    const Names items = list_items(line.substr(0, line.find('#')), " \t");
    double last = -1;
    for (std::size_t at = 1; at < items.size(); ++at) {
      const Names pair = split(items[at], ":");
      if (pair[0] == "qid") continue;
      const double index = is_integer(pair[0]) ? parse_number(pair[0]).value_or(-1) : -1;
      if (pair.size() != 2 || index <= last || !parse_number(pair[1], '.')) return false;
      const bool has_minutes =
          pair[1].size() == 2 && pair[1][0] >= '0' && pair[1] < "60" && is_integer(pair[1]);
      has_other_than_times |= !has_minutes || (at == 2 && index <= 2);
      last = index;
    }
    if (!items.empty() && !parse_number(split(items[0], ",")[0])) return false;
  }
  return has_other_than_times;
}

// The counts of samples, inputs and outputs, and then a line of inputs and one of outputs for each.
void refuse_fann(const std::string& path, const Names& lines) {
  const Names counts = list_items(lines[0], " \t");
  if (counts.size() != 3 || !std::all_of(counts.begin(), counts.end(), is_integer)) return;
  for (std::size_t at = 1; at < std::min<std::size_t>(lines.size(), 100); ++at) {
    if (std::to_string(list_items(lines[at], " \t").size()) != counts[2 - at % 2]) return;
  }
  // Only 3 inputs and 3 outputs could also be a table, and then the count of lines must tell.
  const double declared = 2 * parse_number(counts[0]).value_or(0) + 1;
  const auto seen = static_cast<double>(lines.size());
  if (lines.size() < 3 || (counts[1] == "3" && counts[2] == "3" && declared != seen &&
                           (declared < seen || lines.size() < 5000))) {
    return;
  }
  const int inputs = std::stoi(counts[1]);
  refuse(path, "FANN training data",
         fmt::format("Join its lines in pairs: tail -n +2 FILE | paste -d ' ' - - > rows.txt, and "
                     "read that with --target {}-{}",
                     inputs + 1, inputs + std::stoi(counts[2])));
}

void refuse_tecplot(const std::string& path, const Names& lines) {
  std::string zone;
  for (const std::string& line : lines) {
    if (parse_number(line.substr(0, line.find_first_of(", \t")))) break;
    if (!zone.empty() || lowered(line.substr(0, line.find_first_of(", \t"))) == "zone")
      zone += lowered(line) + ",";
  }
  std::erase(zone, ' ');
  const auto has = [&](const char* setting) { return zone.find(setting) != std::string::npos; };
  if (has("=block") || has("f=fe") || has("zonetype=fe")) {
    refuse(path, "Tecplot data in blocks or with elements",
           "Write it in point format without the connectivity, or as CSV");
  }
  if (has("i=") && !has("=point")) {
    fail(MLP_ERROR_FORMAT,
         "{} is Tecplot data that does not say whether it is in blocks, which mlp does not read. "
         "If each line is a point, add F=POINT to its ZONE line",
         path);
  }
}

}  // namespace

void refuse_unsupported_bytes(const std::string& path, std::string_view start,
                              const TextFormat& format) {
  for (const Signature& signature : kSignatures) {
    if (start.starts_with(signature.start)) refuse(path, signature.format, signature.remedy);
  }
  if (!format.encoding.empty()) return;
  if (const char* const encoding = wide_encoding(start)) {
    fail(MLP_ERROR_FORMAT, "{} is not UTF-8 text. Name its encoding: --encoding {}", path,
         encoding);
  }
  const auto is_control = [](char byte) { return byte > 0 && byte < '\t'; };
  if (std::count_if(start.begin(), start.end(), is_control) >= 3 ||
      std::count(start.begin(), start.end(), '\0') * 8 > std::ssize(start)) {
    refuse(path, "binary data (such as a pickle, a Fortran record or MATLAB's version 4)",
           "Save its rows as CSV, .npy, HDF5 or NetCDF");
  }
}

void refuse_unsupported_text(const std::string& path, const Names& lines,
                             const TextFormat& format) {
  Names filled = lines;
  std::erase(filled, "");
  if (filled.empty()) return;
  if (filled[0].starts_with("ITEM: ")) {
    refuse(path, "a LAMMPS dump",
           "Take out its atoms: awk '/^ITEM:/ {keep = sub(/^ITEM: ATOMS /, \"\")} keep' FILE > "
           "atoms.txt");
  }
  refuse_tecplot(path, filled);
  const auto data = std::find_if(filled.begin(), filled.end() - 1,
                                 [](const std::string& line) { return lowered(line) == "@data"; });
  if (data != filled.end() - 1 && data[1].starts_with('{')) {
    refuse(path, "sparse ARFF", "Apply Weka's SparseToNonSparse filter");
  }
  // These two have no signature, so whoever names the delimiter knows better.
  if (format.delimiter) return;
  refuse_fann(path, filled);
  filled.resize(std::min<std::size_t>(filled.size(), 100));
  if (is_libsvm(filled)) {
    refuse(path, "in LIBSVM's format",
           "In Python: x, y = sklearn.datasets.load_svmlight_file(FILE); numpy.save('rows.npy', "
           "numpy.c_[x.toarray(), y])");
  }
}

std::optional<Header> declared_header(const Names& lines, Index first_line) {
  Header header;
  bool lists_variables = false;
  for (Index at = 0; at < std::ssize(lines); ++at) {
    const std::string& line = lines[at];
    const std::string key = lowered(line.substr(0, line.find_first_of(" \t=")));
    const std::string rest(trimmed(std::string_view(line).substr(key.size())));
    Names names;
    if (key == "#!" && rest.starts_with("FIELDS ")) {
      names = list_items(rest.substr(7), " \t");
    } else if (key == "#!" && header.last_line > 0) {
      header.last_line = first_line + at;
    } else if (key == "@attribute" && !rest.empty()) {
      names = items_of(rest, rest[0] == '"' || rest[0] == '\'' ? rest[0] : '\n', " \t");
      names.resize(1);
      header.comment_mark = '%';
    } else if (key == "variables" && rest.starts_with('=')) {
      names = items_of(rest.substr(1), '"', ", \t");
      lists_variables = true;
    } else if (lists_variables && line.starts_with('"') && header.line == first_line + at - 1) {
      names = items_of(line, '"', "");
    } else if (line.empty() || line.find_first_of("#%") == 0 || key == "@relation" ||
               (key == "title" && rest.starts_with('='))) {
      continue;
    } else if (key != "@" && key != "@type" && key != "@data" &&
               !(lists_variables && (key == "zone" || line.find('=') != std::string::npos))) {
      break;
    }
    header.cells.insert(header.cells.end(), names.begin(), names.end());
    header.last_line = first_line + at;
    if (!names.empty()) header.line = header.last_line;
  }
  return header.last_line > 0 ? std::optional(header) : std::nullopt;
}

}  // namespace mlp::table
