#include "table/grid/variable_reader.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "table/fail.hpp"

namespace mlp::table {
namespace {

// Calls `function` with a value of the C++ type for `type`, and with what the library leaves in
// unwritten parts of such a variable. For bytes that is an ordinary value.
template <class Function>
void with_stored_type(nc_type type, Function function) {
  switch (type) {
    case NC_BYTE: return function(std::int8_t{}, NAN);
    case NC_UBYTE: return function(std::uint8_t{}, NAN);
    case NC_SHORT: return function(std::int16_t{}, NC_FILL_SHORT);
    case NC_USHORT: return function(std::uint16_t{}, NC_FILL_USHORT);
    case NC_INT: return function(std::int32_t{}, NC_FILL_INT);
    case NC_UINT: return function(std::uint32_t{}, NC_FILL_UINT);
    case NC_INT64: return function(std::int64_t{}, static_cast<double>(NC_FILL_INT64));
    case NC_UINT64: return function(std::uint64_t{}, static_cast<double>(NC_FILL_UINT64));
    case NC_FLOAT: return function(float{}, NC_FILL_FLOAT);
    default: return function(double{}, NC_FILL_DOUBLE);
  }
}

nc_type without_sign(nc_type type) {
  static const std::map<nc_type, nc_type> kUnsigned{
      {NC_BYTE, NC_UBYTE}, {NC_SHORT, NC_USHORT}, {NC_INT, NC_UINT}, {NC_INT64, NC_UINT64}};
  return kUnsigned.contains(type) ? kUnsigned.at(type) : type;
}

// A double of 1e20 or -999.9 is meant to match the float nearest to it.
double as_float(double value) {
  return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : value;
}

void mask_outside(std::vector<double>& values, double lowest, double highest) {
  if (std::isinf(lowest) && std::isinf(highest)) return;
  for (double& value : values) value = value < lowest || value > highest ? NAN : value;
}

void mask(std::vector<double>& values, double missing) {
  if (std::isnan(missing)) return;
  for (double& value : values) value = value == missing ? NAN : value;
}

}  // namespace

VariableReader::VariableReader(const NetcdfFile& file, const Variable& variable, Gaps gaps,
                               Dictionary* words)
    : file_(file),
      variable_(variable),
      gaps_(std::move(gaps)),
      words_(words),
      type_(variable.type) {
  if (!variable.is_text()) read_conventions();
  make_room_for_chunks();
}

void VariableReader::read_conventions() {
  const auto numbers = [&](const char* name) { return file_.numbers(variable_, name); };
  const auto number = [&](const char* name, double absent) {
    const std::vector<double> given = numbers(name);
    if (given.size() > 1)
      fail(MLP_ERROR_FORMAT, "{}: attribute {} of {} has several values", file_.path(), name,
           variable_.name);
    return given.empty() ? absent : given[0];
  };
  const auto type_of = [&](const char* name) { return file_.type_of(variable_, name); };
  const auto is_real = [](nc_type type) { return type == NC_FLOAT || type == NC_DOUBLE; };

  // Unpacked values have the type of the attributes: in float32, 1000 x 0.1 is exactly 100.
  for (const char* name : {"scale_factor", "add_offset"}) {
    if (type_of(name) != NC_NAT && numbers(name).empty())
      fail(MLP_ERROR_FORMAT, "{}: attribute {} of {} is not a number", file_.path(), name,
           variable_.name);
  }
  scale_ = number("scale_factor", 1);
  offset_ = number("add_offset", 0);
  const std::set<nc_type> packing{type_of("scale_factor"), type_of("add_offset"), NC_NAT};
  unpacks_to_float_ =
      (variable_.bytes <= 2 || type_ == NC_FLOAT) && packing == std::set<nc_type>{NC_NAT, NC_FLOAT};

  const std::vector<double> range = numbers("valid_range");
  lowest_ = range.size() == 2 ? range[0] : number("valid_min", lowest_);
  highest_ = range.size() == 2 ? range[1] : number("valid_max", highest_);
  // The range is in packed units, unless it has the type of scale_factor or a fraction.
  range_is_unpacked_ = std::trunc(lowest_) != lowest_ || std::trunc(highest_) != highest_;
  for (const char* name : {"valid_min", "valid_max", "valid_range"})
    range_is_unpacked_ |= is_real(type_of(name)) && packing.contains(type_of(name));
  range_is_unpacked_ &= !is_real(type_) && (scale_ != 1 || offset_ != 0);
  // Classic files have only signed integers. A byte's range past 127 also says otherwise.
  const std::string is_unsigned = lowered(file_.text(variable_, "_Unsigned"));
  const bool needs_high_bit = type_ == NC_BYTE && !range_is_unpacked_ && highest_ > 127 &&
                              highest_ < 256 && (lowest_ >= 0 || std::isinf(lowest_));
  if (is_unsigned.empty() ? needs_high_bit : is_unsigned == "true") type_ = without_sign(type_);

  missing_ = numbers("_FillValue");
  if (missing_.empty() && (variable_.dimensions.empty() || variable_.dimensions[0].is_named))
    with_stored_type(variable_.type, [&](auto /*type*/, double fill) { missing_.push_back(fill); });
  for (const double value : numbers("missing_value")) missing_.push_back(value);
  const auto as_stored = [&](double value) {
    const bool wraps = type_ != variable_.type && value < 0 && std::isfinite(value);
    return type_ == NC_FLOAT
               ? as_float(value)
               : value + (wraps ? std::ldexp(1, 8 * static_cast<int>(variable_.bytes)) : 0);
  };
  std::transform(missing_.begin(), missing_.end(), missing_.begin(), as_stored);
  // Packing moves a value by up to half a step, which must not take it out of the range.
  lowest_ = range_is_unpacked_ ? lowest_ - std::abs(scale_) / 2 : as_stored(lowest_);
  highest_ = range_is_unpacked_ ? highest_ + std::abs(scale_) / 2 : as_stored(highest_);
}

// Slabs come in row-major order. If the cache holds one layer of chunks, each is unpacked once.
void VariableReader::make_room_for_chunks() const {
  std::vector<std::size_t> chunk(variable_.dimensions.size() + 1);
  int storage = NC_CONTIGUOUS;
  file_.check(netcdf().inq_var_chunking(variable_.group, variable_.id, &storage, chunk.data()));
  if (storage != NC_CHUNKED || variable_.dimensions.empty()) return;
  Slab layer = whole(variable_.dimensions);
  layer.count[0] = 1;
  for (std::size_t axis = 0; axis < layer.count.size(); ++axis) {
    const std::size_t length = std::max<std::size_t>(chunk[axis], 1);
    layer.count[axis] = (layer.count[axis] + length - 1) / length * length;
  }
  constexpr Index kMostBytes = Index{2} << 30U;
  constexpr std::size_t kSlots = 10'007;  // a prime, as HDF5 advises
  const Index bytes = std::min(
      kMostBytes, std::min(kMostBytes, layer.size()) * std::min<Index>(variable_.bytes, 1024));
  file_.check(netcdf().set_var_chunk_cache(variable_.group, variable_.id, bytes + (1 << 20), kSlots,
                                           0.75F));
}

void VariableReader::unpack() {
  for (const double missing : missing_) mask(values_, missing);
  if (!range_is_unpacked_) mask_outside(values_, lowest_, highest_);
  const auto scale = [&]<class Real>(Real factor, Real offset) {
    for (double& value : values_) value = static_cast<Real>(value) * factor + offset;
  };
  if (unpacks_to_float_) {
    scale(static_cast<float>(scale_), static_cast<float>(offset_));
  } else if (scale_ != 1 || offset_ != 0) {
    scale(scale_, offset_);
  }
  if (range_is_unpacked_) mask_outside(values_, lowest_, highest_);
  for (const double missing : gaps_.numbers())
    mask(values_, type_ == NC_FLOAT || unpacks_to_float_ ? as_float(missing) : missing);
}

double VariableReader::index_of(std::string_view word) {
  word = trimmed(word.substr(0, word.find('\0')));
  if (gaps_.has(word, false)) return NAN;
  const Index known = words_->size();
  const Index index = words_->index_of(word);
  if (index == known) checked_word(word, variable_.name + " in " + file_.path());
  if (index == MLP_MAX_CATEGORIES) {
    fail(MLP_ERROR_LIMIT, "{} in {} has more than the limit of {} categories", variable_.name,
         file_.path(), index);
  }
  return static_cast<double>(index);
}

std::span<const double> VariableReader::read(const Slab& slab) {
  if (slab_ == slab) return values_;
  const std::shared_ptr<void> stored = file_.read(variable_, slab);
  slab_ = slab;
  const Index count = slab.size();
  values_.resize(count);
  if (type_ == NC_STRING) {
    std::transform(static_cast<char**>(stored.get()), static_cast<char**>(stored.get()) + count,
                   values_.begin(),
                   [&](const char* text) { return index_of(text == nullptr ? "" : text); });
  } else if (type_ == NC_CHAR) {
    for (Index at = 0; at < count; ++at)
      values_[at] = index_of(std::string_view(
          static_cast<char*>(stored.get()) + at * variable_.bytes, variable_.bytes));
  } else {
    with_stored_type(type_, [&]<class T>(T /*type*/, double /*fill*/) {
      const T* const values = static_cast<const T*>(stored.get());
      std::transform(values, values + count, values_.begin(),
                     [](T value) { return static_cast<double>(value); });
      unpack();
      for (Index at = 0; words_ != nullptr && at < count; ++at) {
        // The stored type has all the digits of a long integer, and the fewest of a float.
        if (std::isnan(values_[at])) continue;
        values_[at] = index_of(scale_ == 1 && offset_ == 0 ? fmt::format("{}", +values[at])
                                                           : fmt::format("{}", values_[at]));
      }
    });
  }
  return values_;
}

std::vector<Index> offsets_of(const std::vector<std::size_t>& counts,
                              const std::vector<Index>& strides) {
  std::vector<Index> offsets{0};
  for (Index axis = std::ssize(counts) - 1; axis >= 0; --axis) {
    const Index inner = std::ssize(offsets);
    offsets.resize(inner * counts[axis]);
    for (Index at = inner; at < std::ssize(offsets); ++at)
      offsets[at] = offsets[at - inner] + strides[axis];
  }
  return offsets;
}

std::vector<Index> strides_of(const Dimensions& along, const Dimensions& dimensions,
                              const std::vector<std::size_t>& counts) {
  std::vector<Index> strides(along.size());
  for (Index axis = std::ssize(dimensions) - 1, stride = 1; axis >= 0;
       stride *= static_cast<Index>(counts[axis--])) {
    if (const Index place = axis_of(along, dimensions[axis].name); place >= 0)
      strides[place] = stride;
  }
  return strides;
}

Names labels_along(const NetcdfFile& file, const Dimension& dimension) {
  if (const Variable* const coordinate = file.coordinate(dimension)) {
    Dictionary labels;
    VariableReader(file, *coordinate, {}, &labels).read(whole(coordinate->dimensions));
    if (labels.size() == dimension.length) return labels.words();
  }
  Names labels;
  for (Index at = 0; at < dimension.length; ++at) labels.push_back(std::to_string(at));
  return labels;
}

}  // namespace mlp::table
