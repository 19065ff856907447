#include "io/hdf5/values.hpp"

#include <cstring>
#include <limits>

#include "io/hdf5/storage_checks.hpp"
#include "io/limits.hpp"

namespace mlp::io {
namespace {

// Left alone, HDF5 turns 1e300 into infinity and 2.5 into 2.
H5T_conv_ret_t refuse_loss(H5T_conv_except_t what, hid_t /*from_type*/, hid_t to_type,
                           void* /*from*/, void* /*to*/, void* /*data*/) {
  const bool to_real = H5Tget_class(to_type) == H5T_FLOAT;
  if (to_real && what != H5T_CONV_EXCEPT_RANGE_HI && what != H5T_CONV_EXCEPT_RANGE_LOW) {
    return H5T_CONV_UNHANDLED;
  }
  in_callback([&] {
    fail(MLP_ERROR_FORMAT, "a value does not fit ", to_real ? "a float" : "an integer", " of ",
         8 * H5Tget_size(to_type), " bits");
  });
  return H5T_CONV_ABORT;
}

// The integer type under an enumeration, or else `type` itself.
Id underlying(hid_t type) {
  return Id(H5Tget_class(type) == H5T_ENUM ? H5Tget_super(type) : H5Tcopy(type));
}

bool is_boolean(hid_t type) {
  if (H5Tget_size(type) != 1) return false;
  if (H5Tget_class(type) == H5T_BITFIELD) return true;  // as PyTables writes it
  std::uint8_t no = 1;
  std::uint8_t yes = 0;
  return H5Tget_class(type) == H5T_ENUM && H5Tget_nmembers(type) == 2 &&
         H5Tenum_valueof(type, "FALSE", &no) >= 0 && H5Tenum_valueof(type, "TRUE", &yes) >= 0 &&
         no == 0 && yes == 1;
}

Node same_object(const Node& node) {
  check(H5Iinc_ref(node.id()));
  return {node.file(), Id(node.id()), node.path()};
}

}  // namespace

Values::Values(Node array) : node_(std::move(array)), place_(node_.path()) {
  if (!node_.is_array()) fail(MLP_ERROR_FORMAT, place_, " is not an array");
  at_place(place_, [&] {
    creation_ = Id(H5Dget_create_plist(node_.id()));
    // First, because asking for a virtual array's shape may open its sources.
    if (!node_.file()->allows_external()) refuse_external_data(creation_);
    type_ = Id(H5Dget_type(node_.id()));
    describe(Id(H5Dget_space(node_.id())));
  });
}

Values::Values(const Node& owner, const std::string& attribute)
    : node_(same_object(owner)), place_(concat("attribute ", attribute, " of ", owner.path())) {
  if (!owner.has_attribute(attribute)) fail(MLP_ERROR_FORMAT, "there is no ", place_);
  at_place(place_, [&] {
    attribute_ = Id(H5Aopen(owner.id(), attribute.c_str(), H5P_DEFAULT));
    type_ = Id(H5Aget_type(attribute_));
    describe(Id(H5Aget_space(attribute_)));
  });
}

void Values::describe(const Id& space) {
  std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  for (const hsize_t extent : extents) {
    shape_.push_back(
        static_cast<Index>(std::min<hsize_t>(extent, std::numeric_limits<Index>::max())));
  }
  if (H5Sget_simple_extent_type(space) == H5S_NULL) shape_ = {0};
}

bool Values::is_numeric() const {
  const H5T_class_t kind = type_class();
  return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM || is_boolean(type_);
}

std::string Values::type_name() const {
  if (is_boolean(type_)) return "bool";
  const std::size_t bits = 8 * H5Tget_size(type_);
  switch (type_class()) {
    case H5T_INTEGER: return concat(H5Tget_sign(type_) == H5T_SGN_NONE ? "uint" : "int", bits);
    case H5T_FLOAT: return concat("float", bits);
    case H5T_ENUM: return "enum";
    case H5T_STRING: return "text";
    case H5T_COMPOUND: return "compound";
    case H5T_REFERENCE: return "reference";
    case H5T_VLEN: return "ragged";
    default: return "opaque";
  }
}

void Values::check_numeric() const {
  if (!is_numeric()) fail(MLP_ERROR_FORMAT, place_, " holds ", type_name(), " values, not numbers");
}

mlp_type Values::number_type() const {
  check_numeric();
  if (is_boolean(type_)) return MLP_UINT8;
  const Id type = underlying(type_);
  const std::size_t bytes = H5Tget_size(type);
  if (H5Tget_class(type) == H5T_FLOAT) return bytes <= sizeof(float) ? MLP_FLOAT32 : MLP_FLOAT64;
  if (bytes == 1 && H5Tget_sign(type) == H5T_SGN_NONE) return MLP_UINT8;
  return bytes <= 2 ? MLP_FLOAT32 : MLP_FLOAT64;
}

void Values::expect_shape(const Shape& expected) const {
  if (shape_ != expected) {
    fail(MLP_ERROR_FORMAT, place_, " has the shape ", shape_text(shape_), " instead of ",
         shape_text(expected));
  }
}

void Values::check_present() const {
  at_place(place_, [&] {
    const Index bytes = saturated_product(shape_, static_cast<Index>(H5Tget_size(type_)));
    if (attribute_ >= 0) return check_declared_bytes(bytes, node_.file()->storage->size());
    if (bytes > 0) check_array_present(node_.id(), creation_, shape_, bytes);
  });
}

void Values::check_loadable(Index element_bytes) const {
  check_present();
  at_place(place_, [&] { check_fits_memory(saturated_product(shape_, element_bytes)); });
}

void Values::transfer(hid_t memory_type, hid_t memory_space, hid_t file_space, void* to) const {
  const Id properties(H5Pcreate(H5P_DATASET_XFER));
  check(H5Pset_type_conv_cb(properties, refuse_loss, nullptr));
  if (type_class() == H5T_BITFIELD && H5Tequal(memory_type, H5T_NATIVE_UINT8) > 0)
    memory_type = type_;
  check(H5Dread(node_.id(), memory_type, memory_space, file_space, properties, to));
}

void Values::read(hid_t memory_type, void* to) const {
  if (size() == 0) return;
  at_place(place_, [&] {
    if (attribute_ < 0) return transfer(memory_type, H5S_ALL, H5S_ALL, to);
    check(H5Aread(attribute_, memory_type, to));
  });
}

void Values::read_rows(Range rows, hid_t memory_type, void* to) const {
  at_place(place_, [&] {
    Shape part = shape_;
    part.front() = rows.size();
    const std::vector<hsize_t> count(part.begin(), part.end());
    std::vector<hsize_t> corner(part.size());
    corner.front() = rows.begin;
    const Id space(H5Dget_space(node_.id()));
    check(
        H5Sselect_hyperslab(space, H5S_SELECT_SET, corner.data(), nullptr, count.data(), nullptr));
    transfer(memory_type, make_space(part), space, to);
  });
}

std::vector<std::string> Values::texts() const {
  if (!is_text()) fail(MLP_ERROR_FORMAT, place_, " holds ", type_name(), " values, not text");
  const auto width = static_cast<Index>(H5Tget_size(type_));
  check_loadable(2 * width + Index{sizeof(std::string)});
  std::vector<std::string> texts;
  texts.reserve(size());
  // HDF5 converts neither between fixed and variable lengths nor between ASCII and UTF-8, so both
  // kinds are read as they are stored.
  if (check(H5Tis_variable_str(type_)) > 0) {
    struct Pointers : std::vector<char*> {
      using vector::vector;
      ~Pointers() {
        for (char* text : *this) H5free_memory(text);
      }
    } pointers(size());
    read(type_, pointers.data());
    for (const char* text : pointers) texts.emplace_back(text == nullptr ? "" : text);
    return texts;
  }
  std::vector<char> letters(size() * width);
  read(type_, letters.data());
  const bool space_padded = H5Tget_strpad(type_) == H5T_STR_SPACEPAD;  // Fortran's
  for (Index index = 0; index < size(); ++index) {
    const char* const start = &letters[index * width];
    std::string_view text(start, strnlen(start, width));
    if (space_padded) text = text.substr(0, text.find_last_not_of(' ') + 1);
    texts.emplace_back(text);
  }
  return texts;
}

std::string text_attribute(const Node& owner, const std::string& name) {
  if (!owner.has_attribute(name)) return {};
  const Values attribute(owner, name);
  return attribute.is_text() && attribute.size() == 1 ? attribute.single<std::string>() : "";
}

std::optional<Values> find_value(const Node& group, const std::string& name) {
  if (group.has_attribute(name)) return Values(group, name);
  if (std::optional<Node> array = group.find(name)) return Values(std::move(*array));
  return {};
}

}  // namespace mlp::io
