// NumPy's files. The bytes are laid out as numpy.lib.format documents them.
#include <zip.h>

#include "support/npy.hpp"
#include "table/reading.hpp"

namespace {

using namespace std::string_literals;
using support::bytes_of;
using support::kGap;
using support::Loaded;
using support::Names;
using support::npy;
using support::Numbers;
using support::Reading;
using testing::AllOf;
using testing::HasSubstr;

TEST_F(Reading, NpyOfEveryType) {
  request.target = "none";
  EXPECT_EQ(load(npy("<f8", "2, 2", bytes_of<double>({0.1, NAN, 3, 4}))).x,
            (Numbers{0.1, kGap, 3, 4}));
  EXPECT_EQ(load(npy("<f4", "2,", bytes_of<float>({1.5, -2}))).x, (Numbers{1.5, -2}));
  EXPECT_EQ(load(npy(">f4", "2,", "\x3F\xC0\0\0\xC0\0\0\0"s)).x, (Numbers{1.5, -2}));
  EXPECT_EQ(load(npy("<f2", "3,", bytes_of<std::uint16_t>({0x3E00, 0xC000, 1}))).x,
            (Numbers{1.5, -2, 0x1p-24}));
  EXPECT_EQ(load(npy("|b1", "2,", "\1\0"s)).x, (Numbers{1, 0}));
  EXPECT_EQ(load(npy("|i1", "2,", "\xFF\x02")).x, (Numbers{-1, 2}));
  EXPECT_EQ(load(npy("<u2", "2,", bytes_of<std::uint16_t>({65535, 2}))).x, (Numbers{65535, 2}));
  EXPECT_EQ(load(npy("<i8", "2,", bytes_of<std::int64_t>({-16777217, 2}))).x,
            (Numbers{-16777217, 2}));
  EXPECT_EQ(load(npy("|u1", "2, 2, 2", "\0\4\2\6\1\5\3\7"s, true)).x,
            (Numbers{0, 1, 2, 3, 4, 5, 6, 7}));
}

TEST_F(Reading, NpyLabels) {
  const auto labels = [&](const std::string& type, const std::string& values) {
    request.labels = write("labels", npy(type, "4,", values + values));
    return load(npy("|u1", "4,", "1234")).classes;
  };
  EXPECT_EQ(labels("<U2", bytes_of<char32_t>({U'a', 0, U'é', U'b'})), (Names{"a", "éb"}));
  EXPECT_EQ(labels("|S2", "a\0bc"s), (Names{"a", "bc"}));
  EXPECT_EQ(labels("<i8", bytes_of<std::int64_t>({1L << 53, (1L << 53) + 1})),
            (Names{"9007199254740992", "9007199254740993"}));
}

TEST_F(Reading, NpyThatCannotBeReadIsRefused) {
  EXPECT_THAT(refusal(npy("|O", "1,", "pickle")), HasSubstr("Python objects"));
  EXPECT_THAT(refusal(npy("<c16", "1,", std::string(16, 0))), HasSubstr("'<c16'"));
  EXPECT_THAT(refusal(npy("|u1", "2, 2", "123")), HasSubstr("truncated"));
  EXPECT_THAT(refusal(npy("|u1", "2, 2", "12345")), HasSubstr("goes on after"));
  EXPECT_THAT(refusal(npy("<f8", "2000000000, 1000000", "")), HasSubstr("limit"));
  EXPECT_THAT(refusal(npy("|u1", "-1,", "")), HasSubstr("no valid .npy header"));
}

TEST_F(Reading, NpzHoldsNamedArrays) {
  const std::string x = npy("|u1", "2, 2", "\1\2\3\4");
  const std::string y = npy("<f8", "2,", bytes_of<double>({0.5, 1.5}));
  zip_t* const archive = zip_open(path("a.npz").c_str(), ZIP_CREATE, nullptr);
  zip_file_add(archive, "x.npy", zip_source_buffer(archive, x.data(), x.size(), 0), 0);
  zip_file_add(archive, "y.npy", zip_source_buffer(archive, y.data(), y.size(), 0), 0);
  ASSERT_EQ(zip_close(archive), 0);
  request.data = path("a.npz");
  EXPECT_THAT(error_of([&] { mlp::table::load(request); }),
              AllOf(HasSubstr("a.npz:x"), HasSubstr("a.npz:y")));
  request.labels = request.data + ":/y";
  request.data += ":x";
  const Loaded rows(mlp::table::load(request));
  EXPECT_EQ(rows.x, (Numbers{1, 2, 3, 4}));
  EXPECT_EQ(rows.y, (Numbers{0.5, 1.5}));
}

}  // namespace
