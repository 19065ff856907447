#include "io/foreign/netcdf.hpp"

#include <cmath>
#include <limits>
#include <map>

#include "core/names.hpp"

namespace mlp::io {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool is_netcdf_variable(const Node& array) {
  return array.has_attribute("_Netcdf4Dimid") || array.has_attribute("_Netcdf4Coordinates") ||
         array.at("/").has_attribute("_NCProperties") || array.at("/").has_attribute("_nc3_strict");
}

// Some writers give a number as text.
std::vector<double> numbers_of(const Node& array, const std::string& name) {
  if (!array.has_attribute(name)) return {};
  const Values attribute(array, name);
  if (!attribute.is_text()) return attribute.numbers<double>();
  const auto text = attribute.single<std::string>();
  if (folded(text) == "nan") return {};
  try {
    return {parse_real(text)};
  } catch (const Error& error) {
    fail(MLP_ERROR_FORMAT, attribute.place(), ": ", error.what());
  }
}

double number_of(const Node& array, const std::string& name, double absent) {
  const std::vector<double> numbers = numbers_of(array, name);
  if (numbers.size() > 1) {
    fail(MLP_ERROR_FORMAT, "attribute ", name, " of ", array.path(), " has several values");
  }
  return numbers.empty() ? absent : numbers.front();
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
    if (H5Tget_class(array.type()) == H5T_INTEGER &&
        folded(text_attribute(node, "_Unsigned")) == "true") {
      wrap_ = std::ldexp(1.0, static_cast<int>(8 * H5Tget_size(array.type())));
    }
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

    scale_ = number_of(node, "scale_factor", 1);
    offset_ = number_of(node, "add_offset", 0);
    read_valid_range(array);
    lowest_ = as_stored(lowest_);
    highest_ = as_stored(highest_);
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
      const double meant = scales() ? stored * scale_ + offset_ : stored;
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

  void read_valid_range(const Values& array) {
    const Node& node = array.node();
    lowest_ = number_of(node, "valid_min", -kInfinity);
    highest_ = number_of(node, "valid_max", kInfinity);
    if (const std::vector<double> range = numbers_of(node, "valid_range"); range.size() == 2) {
      lowest_ = range.front();
      highest_ = range.back();
    }
    // The range should be in packed units. Where it is real and the data are not, as in NOAA's
    // reanalyses, it is in the units of the result.
    for (const char* name : {"valid_min", "valid_max", "valid_range"}) {
      range_is_unpacked_ |= array.type_class() == H5T_INTEGER && node.has_attribute(name) &&
                            Values(node, name).type_class() == H5T_FLOAT;
    }
  }

  mlp_type type_;
  double wrap_ = 0;  // added to negative numbers that stand for unsigned ones
  std::vector<double> missing_;
  double lowest_ = -kInfinity;
  double highest_ = kInfinity;
  bool range_is_unpacked_ = false;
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
