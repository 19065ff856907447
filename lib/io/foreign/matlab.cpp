#include "io/foreign/matlab.hpp"

#include <locale>

#include "io/limits.hpp"

namespace mlp::io {
namespace {

// Calls move(position as stored, position with the axes reversed) for each element.
void for_each_reversed(const Shape& stored, const auto& move) {
  const Index size = saturated_product(stored);
  if (size == 0) return;
  const Index first = stored.empty() ? 1 : stored.front();
  const Index last = stored.size() < 2 ? 1 : stored.back();
  const Index between = size / first / last;
  // One transposition of the outer axes, in tiles that fit the cache, for each inner position.
  constexpr Index kTile = 32;
  for (Index middle = 0; middle < between; ++middle) {
    Index mirrored = 0;
    for (Index axis = std::ssize(stored) - 2, rest = middle; axis > 0; rest /= stored[axis--]) {
      mirrored = mirrored * stored[axis] + rest % stored[axis];
    }
    for (Index columns = 0; columns < last; columns += kTile) {
      for (Index rows = 0; rows < first; rows += kTile) {
        for (Index column = columns; column < std::min(columns + kTile, last); ++column) {
          for (Index row = rows; row < std::min(rows + kTile, first); ++row) {
            move((row * between + middle) * last + column,
                 (column * between + mirrored) * first + row);
          }
        }
      }
    }
  }
}

LoadedArray reversed(LoadedArray stored) {
  LoadedArray result{{stored.shape.rbegin(), stored.shape.rend()}, stored.type, {}, {}};
  if (!stored.type) {
    result.texts.resize(stored.texts.size());
    for_each_reversed(stored.shape,
                      [&](Index from, Index to) { result.texts[to].swap(stored.texts[from]); });
    return result;
  }
  const Index bytes = stored.size() * element_bytes(*stored.type);
  check_fits_memory(2 * bytes);
  result.numbers = allocate_bytes(bytes);
  with_type(*stored.type, [&]<class T>(T) {
    for_each_reversed(stored.shape, [source = stored.as<T>(), target = result.as<T>()](
                                        Index from, Index to) { target[to] = source[from]; });
  });
  return result;
}

std::string to_utf8(std::u16string_view text, const Values& origin) {
  const auto& codec =
      std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::u8string converted(3 * text.size(), u8'\0');
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  if (codec.out(state, text.data(), text.data() + text.size(), read, converted.data(),
                converted.data() + converted.size(), written) != std::codecvt_base::ok) {
    fail(MLP_ERROR_FORMAT, origin.place(), " is not UTF-16 text");
  }
  return {converted.data(), written};
}

// Such an array holds its shape instead of values.
bool is_empty(const Values& array) { return array.node().has_attribute("MATLAB_empty"); }

std::vector<std::string> character_rows(const Values& array) {
  if (is_empty(array) || array.size() == 0) return {""};
  if (array.shape().size() != 2)
    fail(MLP_ERROR_FORMAT, array.place(), " is not a matrix of characters");
  array.check_loadable(sizeof(std::string));
  const std::vector<char16_t> letters = array.numbers<char16_t>();
  const Index rows = array.shape().back();
  std::vector<std::string> texts;
  for (Index row = 0; row < rows; ++row) {
    std::u16string text;
    for (Index at = row; at < array.size(); at += rows) text += letters[at];
    // The shorter rows of a matrix are padded.
    if (rows > 1) text.resize(text.find_last_not_of(u' ') + 1);
    texts.push_back(to_utf8(text, array));
  }
  return texts;
}

std::vector<std::string> cell_texts(const Values& cells) {
  cells.check_loadable(2 * sizeof(std::string));
  std::vector<hobj_ref_t> references(cells.size());
  cells.read(H5T_STD_REF_OBJ, references.data());
  const Node& node = cells.node();
  std::vector<std::string> texts;
  Index bytes = 0;
  for (const hobj_ref_t& reference : references) {
    Node member(node.file(), Id(H5Rdereference2(node.id(), H5P_DEFAULT, H5R_OBJECT, &reference)),
                concat(cells.place(), "{", texts.size() + 1, "}"));
    const std::string place = member.path();
    std::vector<std::string> rows;
    if (matlab_class(member) == "char") rows = character_rows(Values(std::move(member)));
    if (rows.size() != 1)
      fail(MLP_ERROR_FORMAT, place, " is not a line of text; only cells of those are read");
    // Every cell may refer to the same long text.
    check_declared_bytes(bytes += std::ssize(rows.front()), node.file()->storage->size());
    texts.push_back(std::move(rows.front()));
  }
  return texts;
}

}  // namespace

std::string matlab_class(const Node& array) { return text_attribute(array, "MATLAB_class"); }

bool is_matlab_bookkeeping(std::string_view name) {
  return name.starts_with("#refs#") || name.starts_with("#subsystem#");
}

LoadedArray load_matlab(const Values& array) {
  const std::string kind = matlab_class(array.node());
  // Its numbers are a handle into undocumented data.
  if (array.node().has_attribute("MATLAB_object_decode")) {
    fail(MLP_ERROR_FORMAT, array.place(), " is a MATLAB ", kind,
         " object; save it as a matrix, or with cellstr");
  }
  if (kind == "char") {
    std::vector<std::string> rows = character_rows(array);
    return {{std::ssize(rows)}, {}, {}, std::move(rows)};
  }
  if (is_empty(array)) return {{0, 0}, MLP_FLOAT64, allocate_bytes(0), {}};
  if (kind == "cell") return reversed({array.shape(), {}, {}, cell_texts(array)});
  return reversed(load_plain(array));
}

}  // namespace mlp::io
