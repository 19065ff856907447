#include <sys/resource.h>

#include <cmath>
#include <numeric>

#include "io/editor.hpp"
#include "io/samples.hpp"

namespace support {
namespace {

using Archive = Owner<mlp_archive, mlp_archive_free>;
using Array = Owner<mlp_array, mlp_array_free>;

// Such as "f32 (2,1) 1.5 nan".
std::string describe(const Array& array) {
  const int type = mlp_array_type(array.get());
  std::string text = std::array{"text (", "u8 (", "f32 (", "f64 ("}[type];
  for (int axis = 0; axis < mlp_array_rank(array.get()); ++axis) {
    text += mlp::concat(axis > 0 ? "," : "", mlp_array_extent(array.get(), axis));
  }
  text += ")";
  const mlp::ArrayView numbers{mlp_array_data(array.get()), static_cast<mlp_type>(type), 1, 1};
  for (mlp::Index index = 0; index < mlp_array_size(array.get()); ++index) {
    text += type == 0 ? mlp::concat(" '", mlp_array_text(array.get(), index), "'")
                      : mlp::concat(" ", numbers.at(index, 0));
  }
  return text;
}

class Foreign : public FileTest {
 protected:
  // Ends the writing.
  Archive open() {
    file.reset();
    return make<Archive>(mlp_archive_open, path, flags);
  }
  std::string read(const char* array) {
    return describe(make<Array>(mlp_archive_read, open().get(), array));
  }
  testing::AssertionResult refused(const char* array, mlp_status status, const std::string& words) {
    return fails(attempt<Array>(mlp_archive_read, open().get(), array), status, words);
  }
  std::string listing() {
    const Archive archive = open();
    std::string text;
    for (mlp::Index index = 0; index < mlp_archive_arrays(archive.get()); ++index) {
      text += mlp::concat(mlp_archive_array_name(archive.get(), index), ": ",
                          mlp_archive_array_summary(archive.get(), index), "\n");
    }
    return text;
  }

  std::optional<Editor> file{std::in_place, name, H5P_DEFAULT};
  int flags = 0;
};

TEST_F(Foreign, NumbersGetTheNarrowestTypeThatHoldsThem) {
  const hid_t half = file->keep(H5Tcopy(H5T_IEEE_F32LE));
  H5Tset_fields(half, 15, 10, 5, 0, 10);
  H5Tset_size(half, 2);
  H5Tset_ebias(half, 15);
  const hid_t boolean = file->keep(H5Tenum_create(H5T_NATIVE_INT8));
  const std::array<std::int8_t, 2> truths{0, 1};
  H5Tenum_insert(boolean, "FALSE", &truths[0]);
  H5Tenum_insert(boolean, "TRUE", &truths[1]);
  const hid_t gzip = file->chunked({1, 2, 1});
  H5Pset_shuffle(gzip);
  H5Pset_deflate(gzip, 6);
  const long double huge = std::numeric_limits<long double>::max();
  file->array("u8", H5T_STD_U8LE, {2, 2, 1}, {0, 1, 2, 255}, gzip);
  file->array("i8", H5T_STD_I8LE, {1}, {-128});
  file->array("u16", H5T_STD_U16BE, {}, {65535});
  file->array("i32", H5T_STD_I32BE, {1}, {16777217});
  file->array("f64", H5T_IEEE_F64BE, {2}, {1e300, 1e9 + 0.5});
  file->array("f16", half, {3}, {-1.5, 65504, INFINITY});
  file->array("none", H5T_IEEE_F32LE, {0, 3}, {});
  file->raw("bool", boolean, {2}, truths.data());
  file->raw("bits", H5T_STD_B8LE, {2}, truths.data());
  file->raw("long", H5T_NATIVE_LDOUBLE, {1}, &huge);
  EXPECT_EQ(read("u8"), "u8 (2,2,1) 0 1 2 255");
  EXPECT_EQ(read("/i8"), "f32 (1) -128");
  EXPECT_EQ(read("u16"), "f32 () 65535");
  EXPECT_EQ(read("i32"), "f64 (1) 16777217");
  EXPECT_EQ(read("f64"), "f64 (2) 1e+300 1000000000.5");
  EXPECT_EQ(read("f16"), "f32 (3) -1.5 65504 inf");
  EXPECT_EQ(read("none"), "f32 (0,3)");
  EXPECT_EQ(read("bool"), "u8 (2) 0 1");
  EXPECT_EQ(read("bits"), "u8 (2) 0 1");
  EXPECT_TRUE(refused("long", MLP_ERROR_FORMAT, "does not fit"));
}

TEST_F(Foreign, TextsComeWithoutTheirPadding) {
  file->texts("variable", {"köln", "", nullptr});
  file->raw("fixed", file->text_type(3), {2}, "cata\0\0");
  file->raw("fortran", file->text_type(3, H5T_STR_SPACEPAD), {2}, "a b c ");
  file->raw("letters", file->text_type(1), {2, 1}, "MB");
  EXPECT_EQ(read("variable"), "text (3) 'köln' '' ''");
  EXPECT_EQ(read("fixed"), "text (2) 'cat' 'a'");
  EXPECT_EQ(read("fortran"), "text (2) 'a b' ' c'");
  EXPECT_EQ(read("letters"), "text (2,1) 'M' 'B'");
}

TEST_F(Foreign, ListsArraysAndNamesWhatCannotBeRead) {
  const hid_t record = file->keep(H5Tcreate(H5T_COMPOUND, 8));
  H5Tinsert(record, "r", 0, H5T_NATIVE_DOUBLE);
  file->array("train/x", H5T_STD_U8LE, {1, 2, 1}, {1, 2});
  file->raw("record", record, {}, "12345678");
  H5Lcreate_soft("train/x", file->file(), "alias", H5P_DEFAULT, H5P_DEFAULT);
  H5Lcreate_soft("loop", file->file(), "loop", H5P_DEFAULT, H5P_DEFAULT);
  H5Lcreate_hard(file->file(), "/", file->file(), "train/up", H5P_DEFAULT, H5P_DEFAULT);
  file->link("away", "other.h5", "x");
  EXPECT_EQ(listing(),
            "/alias: 1 x 2 x 1 uint8\n/away: in another file\n/loop: unreadable\n"
            "/record: scalar compound\n/train/x: 1 x 2 x 1 uint8\n");
  EXPECT_TRUE(refused("record", MLP_ERROR_FORMAT, "compound values"));
  EXPECT_TRUE(refused("train", MLP_ERROR_FORMAT, "/train is not an array"));
  EXPECT_TRUE(refused("test/x", MLP_ERROR_FORMAT, name + ": there is no /test/x"));
  EXPECT_TRUE(refused("train/x/y", MLP_ERROR_FORMAT, "there is no /train/x/y"));
}

TEST_F(Foreign, ReadsAttributesFromMemory) {
  file->array("x", H5T_STD_U8LE, {1}, {7});
  file->set("/", "config", "{}");
  file->set("x", "range", H5T_STD_I16LE, {-1, 1});
  file.reset();
  const std::string bytes = read_file(name);
  const auto archive = make<Archive>(mlp_archive_open_memory, bytes.data(), bytes.size());
  EXPECT_EQ(describe(make<Array>(mlp_archive_read, archive.get(), "x")), "u8 (1) 7");
  EXPECT_EQ(describe(make<Array>(mlp_archive_read_attribute, archive.get(), "/", "config")),
            "text () '{}'");
  EXPECT_EQ(describe(make<Array>(mlp_archive_read_attribute, archive.get(), "x", "range")),
            "f32 (2) -1 1");
  EXPECT_EQ(make<Array>(mlp_archive_read_attribute, archive.get(), "x", "absent"), nullptr);
}

TEST_F(Foreign, NetcdfIsUnpackedAndMasked) {
  file->set("/", "_NCProperties", "version=2");
  file->array("packed", H5T_STD_I16LE, {4}, {-999, 0, 3, -1});
  file->set("packed", "scale_factor", H5T_IEEE_F32LE, {0.5});
  file->set("packed", "add_offset", H5T_IEEE_F64LE, {1e9});
  file->set("packed", "_FillValue", H5T_STD_I16LE, {-999});
  file->set("packed", "missing_value", H5T_STD_I16LE, {-2, -1});
  file->array("real", H5T_IEEE_F32LE, {3}, {-999.9, 1, 9.9692099683868690e+36});
  file->set("real", "missing_value", "-999.9");
  file->array("bytes", H5T_STD_U8LE, {3}, {0, 5, 255});
  file->set("bytes", "valid_range", H5T_STD_U8LE, {1, 254});
  file->array("unsigned", H5T_STD_I8LE, {3}, {-1, -2, 1});
  file->set("unsigned", "_Unsigned", "true");
  file->set("unsigned", "_FillValue", H5T_STD_I8LE, {-1});
  file->array("kelvin", H5T_STD_I16LE, {2}, {-1000, 1000});
  file->set("kelvin", "scale_factor", H5T_IEEE_F32LE, {0.125});
  file->set("kelvin", "add_offset", H5T_IEEE_F32LE, {400});
  file->set("kelvin", "valid_range", H5T_IEEE_F32LE, {150, 350});
  file->raw("names", file->text_type(1), {2, 3}, "cata\0\0");
  file->array("dimension", H5T_IEEE_F32BE, {4}, {});
  file->set("dimension", "NAME", "This is a netCDF dimension but not a netCDF variable.         4");
  EXPECT_EQ(read("packed"), "f64 (4) nan 1e+09 1000000001.5 nan");
  EXPECT_EQ(read("real"), "f32 (3) nan 1 nan");
  EXPECT_EQ(read("bytes"), "f32 (3) nan 5 nan");
  EXPECT_EQ(read("unsigned"), "f32 (3) nan 254 1");
  EXPECT_EQ(read("kelvin"), "f64 (2) 275 nan");
  EXPECT_EQ(read("names"), "text (2) 'cat' 'a'");
  EXPECT_EQ(listing().find("dimension"), std::string::npos);
}

TEST_F(Foreign, NetcdfRangesKeepEveryValidCell) {
  file->array("percent", H5T_STD_I16LE, {4}, {-1, 0, 1000, 1001});
  file->set("percent", "scale_factor", H5T_IEEE_F32LE, {0.1});
  file->set("percent", "valid_range", H5T_IEEE_F32LE, {0, 100});
  file->array("tenths", H5T_STD_I16LE, {2}, {3, 4});
  file->set("tenths", "scale_factor", H5T_IEEE_F64LE, {0.1});
  file->set("tenths", "valid_max", H5T_IEEE_F64LE, {0.3});
  file->array("surface", H5T_STD_U16LE, {3}, {7499, 7500, 15000});
  file->set("surface", "scale_factor", H5T_IEEE_F32LE, {0.02});
  file->set("surface", "valid_range", H5T_IEEE_F64LE, {7500, 65535});
  file->array("bytes", H5T_STD_I8LE, {4}, {0, 127, -128, -1});
  file->set("bytes", "valid_range", H5T_STD_I16LE, {0, 255});
  file->array("signed", H5T_STD_I8LE, {2}, {-100, 100});
  file->set("signed", "valid_range", H5T_STD_I16LE, {-200, 200});
  EXPECT_EQ(read("percent"), "f64 (4) nan 0 100 nan");
  EXPECT_EQ(read("tenths"), "f64 (2) 0.30000000000000004 nan");
  EXPECT_EQ(read("surface"), "f64 (3) nan 150 300");
  EXPECT_EQ(read("bytes"), "f32 (4) 0 127 128 255");
  EXPECT_EQ(read("signed"), "f32 (2) -100 100");
}

TEST_F(Foreign, NetcdfTextMarksGapsOnlyIfItIsNumbers) {
  for (const char* marker : {"N/A", "", "none", "-9, 1.e20f", "1.0D20"}) {
    const std::string array = std::string("x") + std::to_string(std::strlen(marker));
    file->array(array, H5T_IEEE_F32LE, {3}, {-9, 1, 1e20});
    file->set(array, "missing_value", marker);
  }
  file->array("unknown", H5T_STD_I16LE, {1}, {1});
  file->set("unknown", "scale_factor", "see the manual");
  for (const char* array : {"x3", "x0", "x4"})
    EXPECT_EQ(read(array), "f32 (3) -9 1 100000002004087734272");
  EXPECT_EQ(read("x10"), "f32 (3) nan 1 nan");
  EXPECT_EQ(read("x6"), "f32 (3) -9 1 nan");
  EXPECT_TRUE(refused("unknown", MLP_ERROR_FORMAT, "scale_factor"));
}

TEST_F(Foreign, MatlabArraysGetMatlabsShape) {
  const hid_t user_block = H5Pcreate(H5P_FILE_CREATE);
  H5Pset_userblock(user_block, 512);
  file.emplace(name, user_block);
  file->keep(user_block);
  const auto add = [&](const char* array, const char* kind, const Extents& shape,
                       const std::vector<double>& values) {
    file->array(array, H5T_STD_U16LE, shape, values);
    file->set(array, "MATLAB_class", kind);
  };
  std::vector<double> counting(33 * 2 * 3 * 70);
  std::iota(counting.begin(), counting.end(), 0);
  add("x", "uint16", {3, 2}, {11, 21, 12, 22, 13, 23});
  add("deep", "uint16", {33, 2, 3, 70}, counting);
  add("names", "char", {2, 2}, {'a', 0xe9, 'b', ' '});
  add("#refs#/a", "char", {2, 1}, {0xd83d, 0xde00});
  add("object", "categorical", {1, 1}, {1});
  file->set("object", "MATLAB_object_decode", H5T_STD_I32LE, {3});
  std::array<hobj_ref_t, 2> cells{};
  for (hobj_ref_t& cell : cells) H5Rcreate(&cell, file->file(), "#refs#/a", H5R_OBJECT, -1);
  file->raw("cells", H5T_STD_REF_OBJ, {1, 2}, cells.data());
  file->set("cells", "MATLAB_class", "cell");

  EXPECT_EQ(read("x"), "f32 (2,3) 11 12 13 21 22 23");
  EXPECT_EQ(read("names"), "text (2) 'ab' 'é'");
  EXPECT_EQ(read("cells"), "text (2,1) '\U0001f600' '\U0001f600'");
  EXPECT_TRUE(refused("object", MLP_ERROR_FORMAT, "categorical object"));
  EXPECT_TRUE(listing().starts_with("/cells") && listing().ends_with("/x: 2 x 3 uint16\n"));
  std::string deep = "f32 (70,3,2,33)";
  for (int at = 0; at < std::ssize(counting); ++at) {  // MATLAB's first index runs fastest
    deep += mlp::concat(" ", at / 198 + 70 * (at / 66 % 3 + 3 * (at / 33 % 2 + 2 * (at % 33))));
  }
  EXPECT_TRUE(read("deep") == deep);
}

TEST_F(Foreign, OtherFilesAreReadOnlyIfAllowedAndThere) {
  Editor(scratch.path("other.h5"), H5P_DEFAULT).array("group/x", H5T_STD_U8LE, {2}, {1, 2});
  scratch.write("raw.bin", "\3\4");
  file->link("link", "other.h5", "group");
  H5Lcreate_soft("link/x", file->file(), "detour", H5P_DEFAULT, H5P_DEFAULT);
  const hid_t external = file->properties();
  H5Pset_external(external, "raw.bin", 0, 2);
  file->array("stored", H5T_STD_U8LE, {2}, {}, external);
  const hid_t mapping = file->properties();
  H5Pset_virtual(mapping, file->space({2}), "other.h5", "group/x", file->space({2}));
  file->array("virtual", H5T_STD_U8LE, {2}, {}, mapping);
  for (const char* array : {"link/x", "detour", "stored", "virtual"}) {
    EXPECT_TRUE(refused(array, MLP_ERROR_FILE, "not allowed")) << array;
  }
  flags = MLP_FILE_ALLOW_EXTERNAL;
  for (const char* array : {"link/x", "detour", "virtual"}) EXPECT_EQ(read(array), "u8 (2) 1 2");
  EXPECT_EQ(read("stored"), "u8 (2) 3 4");
  scratch.write("raw.bin", "\3");
  std::filesystem::remove(scratch.path("other.h5"));
  EXPECT_TRUE(refused("stored", MLP_ERROR_FORMAT, "raw.bin: the file is truncated"));
  EXPECT_TRUE(refused("virtual", MLP_ERROR_FILE, "other.h5: cannot open"));
}

TEST_F(Foreign, UnwrittenValuesCountOnlyAsAChosenFill) {
  const std::uint8_t fill = 9;
  const hsize_t corner = 0;
  const hid_t filled = file->chunked({2});
  H5Pset_fill_value(filled, H5T_NATIVE_UINT8, &fill);
  const hid_t unknown = file->chunked({2});
  H5Pset_filter(unknown, 300, H5Z_FLAG_OPTIONAL, 0, nullptr);
  file->array("nothing", H5T_STD_U8LE, {3}, {});
  for (const auto& [array, properties] :
       {std::pair("part", file->chunked({2})), {"filled", filled}, {"filter", unknown}}) {
    H5Dwrite_chunk(file->array(array, H5T_STD_U8LE, {3}, {}, properties), H5P_DEFAULT, 0, &corner,
                   2, "\1\2");
  }
  EXPECT_TRUE(refused("nothing", MLP_ERROR_FORMAT, "never written"));
  EXPECT_TRUE(refused("part", MLP_ERROR_FORMAT, "never written"));
  EXPECT_TRUE(refused("filter", MLP_ERROR_FORMAT, "filter 300"));
  EXPECT_EQ(read("filled"), "u8 (3) 1 2 9");
}

TEST_F(Foreign, DeclaredSizesAreRefusedUnderAMemoryCap) {
  const float fill = 1;
  const hid_t filled = file->chunked({16, 16});
  H5Pset_fill_value(filled, H5T_NATIVE_FLOAT, &fill);
  file->array("features", H5T_IEEE_F32LE, {1U << 31U, 1U << 31U}, {}, filled);  // 2^64 bytes
  file->array("large", H5T_IEEE_F32LE, {1U << 15U, 1U << 15U}, {}, filled);
  file->set("/", "format", "libmlp dataset");
  file->set("/", "format_version", H5T_STD_I64LE, {1});
  file.reset();
  const auto under_cap = [&] {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit cap{pages * getpagesize() + (64U << 20U), RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &cap);
    _exit(refused("features", MLP_ERROR_LIMIT, "declares over") &&
                  refused("large", MLP_ERROR_LIMIT, "declares 4294967296 bytes") &&
                  fails(attempt<Dataset>(mlp_dataset_load, path), MLP_ERROR_LIMIT, "declares")
              ? 0
              : 1);
  };
  EXPECT_EXIT(under_cap(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace support
