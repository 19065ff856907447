// NumPy's .npy files, and the zip archives of them that are called .npz.
#include <zip.h>

#include <array>
#include <charconv>

#include "table/arrays/array_source.hpp"
#include "table/arrays/arrays.hpp"
#include "table/fail.hpp"

namespace mlp::table {
namespace {

// The header is a Python dictionary: {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
class NpyHeader {
 public:
  explicit NpyHeader(ByteStream& bytes) : path_(bytes.path()) {
    std::array<char, 12> start{};
    read_exactly(bytes, start.data(), 10, "header");
    if (std::string_view(start.data(), 6) != "\x93NUMPY") refuse();
    if (start[6] < 1 || start[6] > 3)
      fail(MLP_ERROR_FORMAT, "{} has version {} of the .npy format, which is unknown", path_,
           int{start[6]});
    if (start[6] > 1) read_exactly(bytes, &start[10], 2, "header");
    Index size = 0;
    for (int at = 11; at >= 8; --at) size = size * 256 + static_cast<std::uint8_t>(start[at]);
    if (size > 1 << 20) refuse();
    text_.resize(size);
    read_exactly(bytes, text_.data(), size, "header");
    std::replace(text_.begin(), text_.end(), '"', '\'');
    std::erase(text_, ' ');
  }

  [[nodiscard]] Encoding encoding() const {
    if (text_.find("'descr':[") != std::string::npos) {
      fail(MLP_ERROR_FORMAT,
           "{} is a structured array, which mlp does not read. In Python: "
           "pandas.DataFrame(ARRAY).to_csv('rows.csv', index=False)",
           path_);
    }
    const std::string_view type = between("'descr':'", "'");
    const std::string_view order = between("'fortran_order':", ",}");
    if (type.size() < 2 || type.find_first_of("<>|") != 0 || (order != "True" && order != "False"))
      refuse();
    const char kind = type[1];
    if (kind == 'O') {
      fail(
          MLP_ERROR_FORMAT,
          "{} is an array of Python objects, and unpickling those could run any code. Save it with "
          ".astype(float) or .astype(str)",
          path_);
    }
    const Index size = whole_number(type.substr(2)).value_or(0);
    const bool is_wide = size == 2 || size == 4 || size == 8;
    if (!(kind == 'f' && is_wide) && !((kind == 'i' || kind == 'u') && (is_wide || size == 1)) &&
        !(kind == 'b' && size == 1) &&
        !((kind == 'S' || kind == 'U') && size > 0 && size <= kMaxWordBytes)) {
      fail(MLP_ERROR_FORMAT,
           "{} has the type {}. Save it as real numbers of up to 64 bits, or as text of up to {} "
           "characters",
           path_, shown(type), kMaxWordBytes);
    }
    return {kind, kind == 'U' ? 4 * size : size, type[0] == '>', order == "True"};
  }

  [[nodiscard]] std::vector<Index> shape() const {
    std::vector<Index> extents;
    for (std::string& item : list_items(between("'shape':(", ")"))) {
      if (item.ends_with('L')) item.pop_back();  // Python 2
      const std::optional<Index> extent = whole_number(item);
      if (!extent || extents.size() == 64) refuse();
      extents.push_back(*extent);
    }
    return extents;
  }

 private:
  static std::optional<Index> whole_number(std::string_view text) {
    Index value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return end == text.end() && error == std::errc() && value >= 0 ? std::optional(value)
                                                                   : std::nullopt;
  }

  [[nodiscard]] std::string_view between(std::string_view before, std::string_view ends) const {
    const std::size_t found = text_.find(before);
    if (found == std::string::npos) refuse();
    const std::string_view rest = std::string_view(text_).substr(found + before.size());
    return rest.substr(0, rest.find_first_of(ends));
  }

  [[noreturn]] void refuse() const { fail(MLP_ERROR_FORMAT, "{} has no valid .npy header", path_); }

  std::string path_;
  std::string text_;
};

std::shared_ptr<zip_t> open_zip(const std::string& file) {
  zip_t* const archive = zip_open(file.c_str(), ZIP_RDONLY, nullptr);
  if (archive == nullptr) fail(MLP_ERROR_FORMAT, "{} is a truncated or damaged zip archive", file);
  return {archive, zip_discard};
}

}  // namespace

std::unique_ptr<Source> open_npy(ByteStream bytes, const SourceOptions& options) {
  const NpyHeader header(bytes);
  const Encoding encoding = header.encoding();
  Array array(bytes.path(), "NumPy", header.shape(), options);
  read_values(bytes, encoding, array);
  return open_array(std::move(array), options);
}

Names zip_members(const std::string& file) {
  const std::shared_ptr<zip_t> archive = open_zip(file);
  Names members;
  for (Index at = 0; at < zip_get_num_entries(archive.get(), 0); ++at) {
    if (const char* const name = zip_get_name(archive.get(), at, 0)) members.emplace_back(name);
  }
  return members;
}

ByteStream open_zip_member(const std::string& file, const std::string& member) {
  const std::shared_ptr<zip_t> archive = open_zip(file);
  const std::string path = file + ":" + member.substr(0, member.rfind('.'));
  zip_file_t* const opened = zip_fopen(archive.get(), member.c_str(), 0);
  if (opened == nullptr)
    fail(MLP_ERROR_FORMAT, "cannot read {}: {}", path, zip_strerror(archive.get()));
  // The archive must outlive its member.
  const std::shared_ptr<zip_file_t> stream(opened, [archive](zip_file_t* it) { zip_fclose(it); });
  return {path, [path, stream](char* to, Index size) {
            const Index count = zip_fread(stream.get(), to, size);
            if (count < 0)
              fail(MLP_ERROR_FORMAT, "cannot read {}: {}", path, zip_file_strerror(stream.get()));
            return count;
          }};
}

}  // namespace mlp::table
