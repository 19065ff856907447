#include "io/foreign/netcdf.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <sstream>

#include "core/names.hpp"

namespace mlp::io {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool is_netcdf_variable(const Node& array) {
  return array.has_attribute("_Netcdf4Dimid") || array.has_attribute("_Netcdf4Coordinates") ||
         array.at("/").has_attribute("_NCProperties") || array.at("/").has_attribute("_nc3_strict");
}

// Some writers give numbers as text, such as "-999, -888" or "1.e20f". Other text, such as "N/A",
// matches no number and gives none.
std::vector<double> numbers_of(const Node& array, const std::string& name) {
  if (!array.has_attribute(name)) return {};
  const Values attribute(array, name);
  if (!attribute.is_text()) return attribute.numbers<double>();
  std::vector<double> numbers;
  for (std::string text : attribute.texts()) {
    std::ranges::replace(text, ',', ' ');
    std::istringstream words(folded(text));
    for (std::string word; words >> word;) {
      if (word == "nan") continue;
      if (word.ends_with('f')) word.pop_back();
      std::ranges::replace(word, 'd', 'e');  // Fortran's exponent
      try {
        numbers.push_back(parse_real(word));
      } catch (const Error&) {
        return {};
      }
    }
  }
  return numbers;
}

double number_of(const Node& array, const std::string& name, double absent) {
  const std::vector<double> numbers = numbers_of(array, name);
  if (numbers.size() > 1) {
    fail(MLP_ERROR_FORMAT, "attribute ", name, " of ", array.path(), " has several values");
  }
  return numbers.empty() ? absent : numbers.front();
}

// Without this number the stored values would mean something else, so it cannot be passed over.
double packing_number(const Node& array, const std::string& name, double absent) {
  if (!array.has_attribute(name)) return absent;
  if (numbers_of(array, name).empty() && folded(text_attribute(array, name)) != "nan")
    fail(MLP_ERROR_FORMAT, "attribute ", name, " of ", array.path(), " is not a number");
  return number_of(array, name, absent);
}

// The type of the first of these attributes that there is, or nothing.
std::string type_of(const Node& array, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (array.has_attribute(name)) return Values(array, name).type_name();
  }
  return "";
}

// What NetCDF leaves in the unwritten parts of a variable without _FillValue. For bytes it is an
// ordinary value.
std::optional<double> default_fill(const Values& array) {
  static const std::map<std::string, double> kFills{
      {"int16", -32767},  {"uint16", 65535},  {"int32", -2147483647}, {"uint32", 4294967295},
      {"int64", -0x1p63}, {"uint64", 0x1p64}, {"float32", 0x1.ep122}, {"float64", 0x1.ep122}};
  const auto fill = kFills.find(array.type_name());
  if (fill == kFills.end() || !is_netcdf_variable(array.node())) return {};
  return fill->second;
}

// How stored numbers become the values they stand for.
class Packing {
 public:
  explicit Packing(const Values& array) : type_(array.number_type()) {
    const Node& node = array.node();
    const bool single = array.type_class() == H5T_FLOAT && type_ == MLP_FLOAT32;
    scale_ = packing_number(node, "scale_factor", 1);
    offset_ = packing_number(node, "add_offset", 0);
    unpacks_to_float_ = type_ != MLP_FLOAT64 &&
                        type_of(node, {"scale_factor", "add_offset"}) == "float32" &&
                        type_of(node, {"add_offset", "scale_factor"}) == "float32";
    read_valid_range(array);
    if (is_unsigned(array))
      wrap_ = std::ldexp(1.0, static_cast<int>(8 * H5Tget_size(array.type())));
    // A double of 1e20 or -999.9 is meant to match the float nearest to it.
    const auto as_stored = [&](double value) {
      const bool narrows = single && std::abs(value) <= std::numeric_limits<float>::max();
      return unwrapped(narrows ? static_cast<float>(value) : value);
    };

    missing_ = numbers_of(node, "_FillValue");
    if (missing_.empty()) {
      if (const auto fill = default_fill(array)) missing_ = {*fill};
    }
    for (const double value : numbers_of(node, "missing_value")) missing_.push_back(value);
    std::erase_if(missing_, [](double value) { return std::isnan(value); });
    std::transform(missing_.begin(), missing_.end(), missing_.begin(), as_stored);

    if (range_is_unpacked_) {
      // Packing moves a value by up to half a step, which must not take it out of the range.
      lowest_ -= std::abs(scale_) / 2;
      highest_ += std::abs(scale_) / 2;
    } else {
      lowest_ = as_stored(lowest_);
      highest_ = as_stored(highest_);
    }
    if (scales()) type_ = MLP_FLOAT64;
    if (changes_values() && type_ == MLP_UINT8) type_ = MLP_FLOAT32;
  }

  [[nodiscard]] mlp_type type() const { return type_; }
  [[nodiscard]] bool changes_values() const {
    return scales() || wrap_ != 0 || !missing_.empty() || lowest_ > -kInfinity ||
           highest_ < kInfinity;
  }

  template <class Real>
  void unpack(std::span<Real> values) const {
    for (Real& value : values) {
      const double stored = unwrapped(value);
      const double meant = scales() ? unpacked(stored) : stored;
      const double judged = range_is_unpacked_ ? meant : stored;
      bool absent = judged < lowest_ || judged > highest_;
      for (const double marker : missing_) absent |= stored == marker;
      value = absent ? std::numeric_limits<Real>::quiet_NaN() : static_cast<Real>(meant);
    }
  }

 private:
  [[nodiscard]] bool scales() const { return scale_ != 1 || offset_ != 0; }
  [[nodiscard]] double unwrapped(double value) const {
    return value < 0 && value > -kInfinity ? value + wrap_ : value;
  }

  // The result has the type of scale_factor: in float32, 1000 x 0.1 is exactly 100.
  [[nodiscard]] double unpacked(double stored) const {
    if (!unpacks_to_float_) return stored * scale_ + offset_;
    return static_cast<float>(stored) * static_cast<float>(scale_) + static_cast<float>(offset_);
  }

  // The classic data model has only signed integers. It marks unsigned ones with an attribute, and
  // unsigned bytes also with a valid range past 127.
  [[nodiscard]] bool is_unsigned(const Values& array) const {
    const std::string mark = folded(text_attribute(array.node(), "_Unsigned"));
    if (!mark.empty()) return mark == "true" && array.type_class() == H5T_INTEGER;
    return array.type_name() == "int8" && !range_is_unpacked_ && highest_ > 127 && highest_ < 256 &&
           (lowest_ >= 0 || lowest_ == -kInfinity);
  }

  void read_valid_range(const Values& array) {
    const Node& node = array.node();
    lowest_ = number_of(node, "valid_min", -kInfinity);
    highest_ = number_of(node, "valid_max", kInfinity);
    if (const std::vector<double> range = numbers_of(node, "valid_range"); range.size() == 2) {
      lowest_ = range.front();
      highest_ = range.back();
    }
    // The range is in packed units, unless it has the type of scale_factor, as in NOAA's
    // reanalyses, or a fraction that no packed integer has.
    if (!scales() || array.type_class() != H5T_INTEGER) return;
    const std::string type = type_of(node, {"valid_range", "valid_min", "valid_max"});
    range_is_unpacked_ =
        (type.starts_with("float") && type == type_of(node, {"scale_factor", "add_offset"})) ||
        std::trunc(lowest_) != lowest_ || std::trunc(highest_) != highest_;
  }

  mlp_type type_;
  double wrap_ = 0;  // added to negative numbers that stand for unsigned ones
  std::vector<double> missing_;
  double lowest_ = -kInfinity;
  double highest_ = kInfinity;
  bool range_is_unpacked_ = false;
  bool unpacks_to_float_ = false;
  double scale_ = 1;
  double offset_ = 0;
};

// The classic data model has no strings: a name is a row of characters.
LoadedArray load_character_rows(const Values& array) {
  array.check_loadable(1 + sizeof(std::string));
  std::string letters(array.size(), '\0');
  array.read(array.type(), letters.data());
  const Index width = array.shape().back();
  LoadedArray rows{{array.shape().begin(), array.shape().end() - 1}, {}, {}, {}};
  for (Index start = 0; start < array.size(); start += width) {
    const std::string_view row = std::string_view(letters).substr(start, width);
    const std::string_view text = row.substr(0, row.find('\0'));
    rows.texts.emplace_back(text.substr(0, text.find_last_not_of(' ') + 1));
  }
  return rows;
}

}  // namespace

bool is_bare_netcdf_dimension(const Node& array) {
  return text_attribute(array, "NAME")
      .starts_with("This is a netCDF dimension but not a netCDF variable");
}

LoadedArray load_netcdf(const Values& array) {
  if (array.is_text()) {
    const bool rows = array.shape().size() > 1 && array.size() > 0 &&
                      H5Tget_size(array.type()) == 1 && is_netcdf_variable(array.node());
    return rows ? load_character_rows(array) : load_plain(array);
  }
  const Packing packing(array);
  LoadedArray loaded = load_numbers(array, packing.type());
  if (!packing.changes_values()) return loaded;
  if (packing.type() == MLP_FLOAT32) packing.unpack(loaded.as<float>());
  if (packing.type() == MLP_FLOAT64) packing.unpack(loaded.as<double>());
  return loaded;
}

}  // namespace mlp::io
