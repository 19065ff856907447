// From bytes to cells: delimited text, IDX and HDF5 arrays.
#include <hdf5.h>
#include <zlib.h>

#include <array>
#include <random>

#include "table/reading.hpp"

namespace {

using namespace std::string_literals;
using support::kGap;
using support::Loaded;
using support::Names;
using support::Numbers;
using support::Reading;
using testing::AllOf;
using testing::HasSubstr;

TEST_F(Reading, EveryWayOfSavingATableGivesTheSameRows) {
  // clang-format off
  const Names texts{
    "a,b,kind\n1.5,-2,red\n1000,0.25,dark blue\n3,4,red\n",
    "a,b,kind\r\n1.5,-2,red\r\n1000,0.25,dark blue\r\n3,4,red",
    "a,b,kind\r1.5,-2,red\r1000,0.25,dark blue\n3,4,red\r\n\r\n\x1A",
    "\uFEFFa;b;kind\n1,5;-2;red\n1000;0,25;dark blue\n3;4;red\n;;\n;;\n",
    "a;b;kind\n1,5;\u22122;red\n1.000;0,25;dark blue\n3,0;4;red\n",
    "a;b;kind\n1,5;-2;red\n1\u202F000,0;0.25;dark blue\n3;4;red\n",
    "a\tb\tkind\n1.5\t-2\tred\n1000\t.25\tdark blue\n3.\t4\tred\n",
    "a|b|kind\n1.5|-2|red\n1000|0.25|dark blue\n3|4|red\n",
    "  a   b kind\n 1.5  -2 red\n1000\t0.25 \"dark blue\"\n   3 4   red  \n",
    "\"a\",\"b\",\"kind\"\n\"1.5\",\"-2\",\"red\"\n\"1,000\",\"0.25\",\"dark blue\"\n3,4,red\n",
    "a,b,kind\n\"1,5\",-2,red\n1000,\"0,25\",dark blue\n3,4,red\n",
    " a , b , kind \n 1.5 , -2 ,\u00A0red\n1000, 0.25, \"dark blue\" \n3, 4, red\0\n"s,
    "a,b,kind,\n1.5,-2,red,\n1000,0.25,dark blue,\n3,4,red,\n",
    "a,b,kind\n1.5,-2,red,,\n1000,0.25,dark blue,,\n3,4,red\n",
    "a,b,kind\n+1.5,-2.0D+00,red\n1.0d3,0.25+000,dark blue\n3E0,+4,red\n",
    "Run 7 of 9\n\nsep=,\nDate,2024\na,b,kind\n1.5,-2,red\n1000,0.25,dark blue\n3,4,red\n",
    "Report,,\n,,\na,b,kind\n1.5,-2,red\n\n,,\n1000,0.25,dark blue\n3,4,red\n",
    "# it's \"x, y\n#,\"open\na,b,kind\n1.5,-2,red\n#9,9,red\n1000,0.25,dark blue\n3,4,red\n# end\n",
    "# made today\n# a b kind\n1.5 -2 red\n1000 0.25 \"dark blue\"\n3 4 red\n",
    "My little table\na b kind\n1.5 -2 red\n1000 0.25 \"dark blue\"\n3 4 red\n",
    "a,b,kind\n1.5,-2,red\n\uFEFFa,b,kind\n1000,0.25,dark blue\n3,4,red\n",
    "\"a\" \"b\" \"kind\"\n\"1\" 1.5 -2 \"red\"\n\"2\" 1000 0.25 \"dark blue\"\n\"3\" 3 4 \"red\"\n",
    "a b kind\n--- --- ----\n1.5 -2 red\n1000 0.25 \"dark blue\"\n3 4 red\n",
    "=====\na,b,kind\n--,--,--\n1.5,-2,red\n1000,0.25,dark blue\n3,4,red\n",
    "#a,b,kind\n1.5,-2,red\n1000,0.25,dark blue\n3,4,red\n",
    "#! FIELDS a b kind\n#! SET min_a -pi\n1.5 -2 red\n1000 0.25 \"dark blue\"\n3 4 red\n",
    "VARIABLES = a b kind\nZONE I=3 F=POINT\n1.5 -2 red\n1000 0.25 \"dark blue\"\n3 4 red\n",
    "TITLE=\"t\"\nVARIABLES=\"a\", \"b\"\n\"kind\"\nZONE T=\"z\", I=3\n DATAPACKING=POINT\n1.5 -2 red\n1000 0.25 \"dark blue\"\n3 4 red\n",
    "% c\n@relation r\n@attribute a real\n@ATTRIBUTE 'b' real\n@attribute kind {red,blue}\n\n@data\n1.5,-2,red\n% it's\n1000,0.25,dark blue\n3,4,red\n%\n",
    ",a,b,kind\n0,1.5,-2,red\n1,1000,0.25,dark blue\n2,3,4,red\n"};
  // clang-format on
  for (const std::string& text : texts) {
    SCOPED_TRACE(text);
    const std::string error = refusal(text);
    EXPECT_EQ(error, "no error");
    if (error != "no error") continue;
    const Loaded table = load(text);
    EXPECT_EQ(table.columns, (Names{"a", "b"}));
    EXPECT_EQ(table.x, (Numbers{1.5, -2, 1000, 0.25, 3, 4}));
    EXPECT_EQ(table.labels, (Names{"red", "dark blue", "red"}));
  }
}

TEST_F(Reading, CharactersInsideCellsDoNotPassForTheDelimiter) {
  for (const std::string gap : {"\t", ";", "|", " "}) {
    EXPECT_EQ(load("35,5" + gap + "no" + gap + "yes\n36,5" + gap + "no" + gap + "no\n").x,
              (Numbers{35.5, 0, 36.5, 0}))
        << gap;
  }
  EXPECT_EQ(load("1,2,a;b\n3,4,c;d\n").labels, (Names{"a;b", "c;d"}));
  EXPECT_EQ(load("1,Type 1 b\n3,Type 2 b\n").labels, (Names{"Type 1 b", "Type 2 b"}));
}

TEST_F(Reading, QuotesHoldDelimitersQuotesAndLineEnds) {
  EXPECT_EQ(
      load("x,kind\n1,\"a,b\"\n2,\"say \"\"hi\"\"\"\n3,\"two\r\nlines\"\n4,5\" nail\n").labels,
      (Names{"a,b", "say \"hi\"", "two\nlines", "5\" nail"}));
  EXPECT_THAT(refusal("x,kind\n1,a\n2,\"open\n3,a\n4,b\n"), HasSubstr("line 3: a quoted field"));
  EXPECT_THAT(refusal("x,kind\n1,\"two\nlines\"\noops,a\n3,a\n4,a\n"),
              HasSubstr("line 4, column 1"));
}

TEST_F(Reading, RowsOfAnotherSizeAreNamedNotSkipped) {
  const std::string rows = "1,2,3,a\n4,5,6,b\n7,8,9,a\n";
  EXPECT_THAT(refusal("p,q,r,s\n2,3,a\n" + rows),
              HasSubstr("line 2 has 3 fields where the other lines have 4"));
  EXPECT_THAT(refusal("2,3,a\n" + rows), HasSubstr("line 1 has 3 fields"));
  EXPECT_THAT(refusal(rows + "1,2,3,4,a\n" + rows), HasSubstr("line 4 has 5 fields"));
  EXPECT_THAT(refusal(rows + rows + "1,2"), HasSubstr("line 7 has 2 fields"));
  EXPECT_THAT(refusal("p;q;r;;\n2;;\n1;2;3;;\n4;5;6;;\n"), HasSubstr("line 2 has 3 fields"));
  EXPECT_THAT(refusal(""), HasSubstr("has no rows"));
  EXPECT_THAT(refusal("a,b\n"), HasSubstr("has no rows below its header"));
}

TEST_F(Reading, AStrayWordIsAnErrorWhereverItStands) {
  for (const int at : {0, 1, 40, 2999}) {
    const std::string text =
        lines(3000, [&](int row) { return "1.5,2,"s + (row == at ? "oops" : "3") + ",a"; });
    EXPECT_THAT(refusal(text), HasSubstr("line " + std::to_string(at + 1) + ", column 3: 'oops'"));
  }
  const std::string mostly_words =
      lines(60, [](int row) { return (row < 40 ? "none" : std::to_string(row)) + ",a"; });
  EXPECT_THAT(refusal("v,kind\n" + mostly_words), HasSubstr("line 2, column 1 ('v'): 'none'"));
  for (const std::string word : {"inf", "1e999", "#DIV/0!", "1.2.3", "12%", "-"}) {
    EXPECT_THAT(refusal("x,y\n1.5,2\n" + word + ",3\n2.5,4\n3.5,5\n"),
                HasSubstr("line 3, column 1"));
  }
  EXPECT_THAT(refusal("x,y\nm,s\n1,2\n3,4\n"), HasSubstr("units"));
}

TEST_F(Reading, RowsMayBeginWithAHash) {
  EXPECT_EQ(load("v,y\n1,0.5\n#N/A,1.5\n2,2.5\n").x, (Numbers{1, kGap, 2}));
  EXPECT_EQ(load("c,y\n#ff0000,a\n#000000,b\n# a comment\n#ff0000,b\n").x, (Numbers{1, 0, 1}));
  EXPECT_EQ(load("c,y\nred,a\n#00ff00,b\n#red,b\nred,b\n").x, (Numbers{1, 0, 1}));
  EXPECT_EQ(load("#N/A,1.5\n1,0.5\n2,2.5\n").x, (Numbers{kGap, 1, 2}));
  EXPECT_THAT(refusal("#DIV/0!,7,1.5\n1,7,0.5\n2,7,2.5\n"), HasSubstr("line 1, column 1"));
  EXPECT_EQ(load("#00ff00,1,a\nred,2,b\nred,3,a\n").x, (Numbers{0, 1, 1, 2, 1, 3}));
  EXPECT_EQ(load("\t#a\tp\n1\tb\tq\n2\tb\tp\n").x, (Numbers{kGap, 0, 1, 1, 2, 1}));
  EXPECT_EQ(load("#,v,y\n1,5,a\n2,6,b\n").columns, Names{"v"});
}

TEST_F(Reading, AHashBeforeAWholeNumberMayBeARow) {
  const std::string text = "ticket,y\n7,0.5\n#2,1.5\n9,2.5\n";
  EXPECT_THAT(refusal(text), HasSubstr("--comments yes or --comments no --categorical 'ticket'"));
  request.format.comments = true;
  EXPECT_EQ(load(text).y, (Numbers{0.5, 2.5}));
  request.format.comments = false;
  request.categorical = "ticket";
  EXPECT_EQ(load(text).y, (Numbers{0.5, 1.5, 2.5}));
}

TEST_F(Reading, CodesThatFortranWouldReadAreQuestioned) {
  for (const char* text :
       {"c,y\n2D3,0.5\n1E2,1.5\n2D3,2.5\n", "c,y\n0.5-100,0.5\n1.5-200,1.5\n0.5-100,2.5\n"}) {
    EXPECT_THAT(refusal(text), HasSubstr("--categorical 'c' or --numeric 'c'"));
  }
  EXPECT_EQ(load("c,y\n1e3,0.5\n1e3,1.5\n").x, (Numbers{1000, 1000}));
  EXPECT_EQ(load("c,y\n0.12345-100,0.5\n0.12345-100,1.5\n").x[0], 0.12345e-100);
  request.numeric = "c";
  EXPECT_EQ(load("c,y\n2D3,0.5\n2D3,1.5\n").x, (Numbers{2000, 2000}));
}

TEST_F(Reading, AFieldOverSeveralLinesIsPointedOut) {
  EXPECT_THAT(load("a,note,y\n1,ok,0.5\n2,\"wet,1\n3,ok,2\n4,8\",2.5\n").summary,
              HasSubstr("spans lines 3 to 5"));
}

TEST_F(Reading, TheFlagThatAnErrorOffersWorks) {
  for (const int count : {3, 30'000}) {
    const std::string rows = lines(
        count, [](int row) { return std::to_string(row % 7) + ".5,2,0.5" + std::to_string(row); });
    for (const std::string footer : {"Total,1,2\n\nSource: us", "End of run\n12 s\nBye\n"}) {
      request.format = {};
      EXPECT_THAT(refusal("a,b,y\n" + rows + footer), HasSubstr("--skip-footer 3"));
      request.format.footer_lines = 3;
      EXPECT_EQ(load("a,b,y\n" + rows + footer).y.size(), count);
    }
    request.format = {};
    EXPECT_THAT(refusal(rows + "1,2\n" + rows), testing::Not(HasSubstr("--skip")));
    EXPECT_THAT(refusal("7\n1,2\n" + rows), HasSubstr("--skip 2"));
    request.format.skip_lines = 2;
    EXPECT_EQ(load("7\n1,2\n" + rows).y.size(), count);
  }
}

TEST_F(Reading, FormatsThatAreNotReadAreNamed) {
  const std::pair<std::string, std::string> files[]{
      {"PAR1\x15\x04\x15\0\0\0\0\0"s, "Parquet"},
      {"MATLAB 5.0 MAT-file, Platform: posix", "-v7.3"},
      {"\0\0\0\0\3\0\0\0\2\0\0\0\0\0\0\0\2\0\0\0x\0"s, "binary data"},
      {"+1 1:0.5 2:1\n-1 1:0.2 7:-1\n", "LIBSVM"},
      {"2 3 3\n1 2 3\n4 5 6\n7 8 9\n1 2 3\n", "--target 4-6"},
      {"2 2 1\n0 1\n1\n1 1\n0\n", "FANN"},
      {"VARIABLES = X U\nZONE I=2, DATAPACKING=BLOCK\n1 2\n3 4\n", "Tecplot data in blocks"},
      {"VARIABLES = X U\nZONE I=2\n1 2\n3 4\n", "F=POINT"},
      {"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\n", "LAMMPS"},
      {"\x08\x07\x12\x07pytorch", "mlp import"}};
  for (const auto& [bytes, words] : files) {
    EXPECT_THAT(refusal(bytes),
                AllOf(HasSubstr(words), testing::Not(testing::ContainsRegex("--skip|--encoding"))));
  }
  EXPECT_EQ(load("5 3 3\n1 2 0.5\n4 5 1.5\n").y.size(), 3);
  EXPECT_EQ(load("1 12:30\n2 13:45\n").labels.size(), 2);
  const Loaded grace = load("# made by gmx\n@ title \"E\"\n@TYPE xy\n0.5 1.5\n1.5 2.5\n");
  EXPECT_EQ(grace.columns, Names{});
  EXPECT_EQ(grace.y, (Numbers{1.5, 2.5}));
}

TEST_F(Reading, AmbiguousThousandsNeedAFlag) {
  const std::string text = "v;y\n1,234;a\n950;b\n";
  EXPECT_THAT(refusal(text), AllOf(HasSubstr("line 2, column 1"), HasSubstr("--decimal")));
  EXPECT_THAT(refusal("v;y\n1.250;a\n950;b\n"), HasSubstr("--decimal"));
  EXPECT_EQ(load("v;y\n1.250;a\n9.500;b\n").x, (Numbers{1.25, 9.5}));
  EXPECT_THAT(refusal("v;y\n1,5;a\n2,5;b\n3.5;a\n"), HasSubstr("line 4"));
  request.format.decimal = '.';
  EXPECT_EQ(load(text).x, (Numbers{1234, 950}));
}

TEST_F(Reading, HeadersWithoutWordsOverNumbers) {
  const std::string numbers =
      lines(30, [](int row) { return std::to_string(row % 7) + ".5,2,3," + "ab"[row % 2]; });
  EXPECT_EQ(load("0,1,2,kind\n" + numbers).columns, (Names{"0", "1", "2"}));
  EXPECT_THAT(refusal("400,410,420,kind\n" + numbers), HasSubstr("--header yes"));
  const std::string words = "red,small,yes\nblue,big,no\nred,big,yes\nblue,small,no\nred,big,no\n";
  EXPECT_EQ(load("colour,size,ripe\n" + words).columns, (Names{"colour", "size"}));
  EXPECT_EQ(load(words).labels.size(), 5);
  request.format.header = true;
  EXPECT_EQ(load("400,410,420,kind\n" + numbers).columns, (Names{"400", "410", "420"}));
}

TEST_F(Reading, NumbersMayNameTheColumns) {
  const std::string bits = lines(30, [](int row) { return row % 3 == 0 ? "0,1,1,0" : "1,0,1,1"; });
  EXPECT_EQ(load("0,1,2,3\n" + bits).columns, (Names{"0", "1", "2"}));
  EXPECT_EQ(load(",0,1,2\n0,5,3,7\n1,2,9,4\n").x, (Numbers{5, 3, 2, 9}));
  EXPECT_THAT(refusal("400,450,520,600\n" + bits), HasSubstr("--header yes"));
  EXPECT_THAT(refusal("2,4,6,8\n9,1,9,0\n1,9,1,9\n" + bits), HasSubstr("--header yes"));
  const std::string windows = lines(30, [](int row) {
    return std::to_string(row) + "," + std::to_string(row + 1) + "," + std::to_string(row + 2);
  });
  EXPECT_EQ(load(windows).y.size(), 30);
  const auto tabulated = [](int row) {
    return std::to_string(row + 0.5) + "," + std::to_string(std::exp(row + 0.5));
  };
  EXPECT_THAT(refusal("0,1\n" + lines(15, tabulated)), HasSubstr("--header no"));
}

TEST_F(Reading, OddRowsOfDataAreNoHeader) {
  EXPECT_THAT(refusal("Inf,-Inf,3\n1,2,0.5\n3,4,1.5\n"), HasSubstr("line 1, column 1"));
  EXPECT_THAT(refusal("**** **** 3\n1 2 0.5\n3 4 1.5\n"), HasSubstr("line 1, column 1"));
  EXPECT_EQ(load("inf,y\n1,0.5\n3,1.5\n").columns, Names{"inf"});
  const std::string rows =
      lines(40, [](int row) { return row % 2 == 0 ? "1,caf\u00E9" : "2,tea"; });
  EXPECT_EQ(load("1,cafe\u0301\n" + rows).labels.size(), 41);
}

TEST_F(Reading, NamesAboveTheRowsAreUsedOrQuestioned) {
  for (const std::string above :
       {"# u v out\n# m m Pa\n", "# u v out\n# m s m/s\n", "# u v out\n# -----\n", "# u,v,out\n",
        "% u v out\n", "# my first run\n# u v out\n"}) {
    EXPECT_EQ(load(above + "1 2 0.5\n3 4 1.5\n").columns, (Names{"u", "v"})) << above;
  }
  EXPECT_THAT(refusal("Maker,XR,Model\nu,v,out\n1,2,0.5\n3,4,1.5\n"), HasSubstr("--skip 1"));
  for (const std::optional<bool> header : {std::optional<bool>(), std::optional(true)}) {
    request.format.header = header;
    EXPECT_THAT(refusal("u,v,out,notes\n1,2,0.5\n3,4,1.5\n"), HasSubstr("seems to name 4 columns"));
  }
}

TEST_F(Reading, OtherEncodingsAreNamedNotGuessed) {
  std::string utf16 = "\xFF\xFE";
  for (const char byte : "v\tkind\r\n1\tcaf\xE9\r\n2\ttea\r\n"s) utf16 += {byte, '\0'};
  const std::string latin = "v,kind\n1,caf\xE9\n2,tea\n";
  EXPECT_THAT(refusal(utf16), HasSubstr("--encoding"));
  EXPECT_THAT(refusal(latin), AllOf(HasSubstr("line 2"), HasSubstr("--encoding")));
  request.format.encoding = "UTF-16";
  EXPECT_EQ(load(utf16).labels, (Names{"café", "tea"}));
  EXPECT_THAT(refusal(utf16 + "x"), HasSubstr("not in the encoding"));
  request.format.encoding = "CP1252";
  EXPECT_EQ(load(latin).labels, (Names{"café", "tea"}));
  request.format.encoding = "Klingon";
  EXPECT_THAT(refusal(latin), HasSubstr("unknown encoding"));
}

TEST_F(Reading, GzipIsUnpackedAndChecked) {
  const std::string text =
      lines(50'000, [](int row) { return std::to_string(row % 977) + "," + "ab"[row % 2]; });
  gzFile file = gzopen(path("packed").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  std::string packed = support::read_file(path("packed"));
  EXPECT_EQ(load(packed).x, load(text).x);
  EXPECT_THAT(refusal(packed.substr(0, packed.size() - 4)), HasSubstr("truncated or damaged"));
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(refusal(packed), HasSubstr("truncated or damaged"));
}

// strtod is the independent reader. The text is long enough to cross the reader's buffers.
TEST_F(Reading, RandomNumbersReadAsStrtodReadsThem) {
  std::mt19937_64 random(1);
  for (const auto& [delimiter, mark, line_end] :
       {std::tuple{",", '.', "\n"}, {";", ',', "\r\n"}, {"   ", '.', "\r"}, {"\t", ',', "\n"}}) {
    Numbers expected;
    std::string text;
    for (int row = 0; row < 6000; ++row) {
      const double value = std::normal_distribution()(random) * std::pow(10, random() % 12) / 1e5;
      std::array<char, 64> digits{};
      const int precision = static_cast<int>(random() % 18);
      std::snprintf(digits.data(), digits.size(), row % 3 == 0 ? "%.*e" : "%.*f", precision, value);
      expected.push_back(std::strtod(digits.data(), nullptr));
      std::string cell = digits.data();
      std::replace(cell.begin(), cell.end(), '.', mark);
      text += "7"s + delimiter + (row % 5 == 0 ? '"' + cell + '"' : cell) + line_end;
    }
    EXPECT_EQ(load(text).y, expected) << "delimiter " << delimiter;
  }
}

TEST_F(Reading, FeaturesTakeTheNarrowestTypeThatKeepsThem) {
  const auto column = [&](const std::function<std::string(int)>& cell) {
    return load("v,y\n" +
                lines(10'000, [&](int row) { return cell(row) + ",0.5"s + "12"[row % 2]; }));
  };
  EXPECT_EQ(column([](int row) { return std::to_string(row % 256); }).type, MLP_UINT8);
  const Loaded late = column([](int row) { return std::to_string(row == 9000 ? 256 : row % 7); });
  EXPECT_EQ(late.type, MLP_FLOAT32);
  EXPECT_EQ(late.x[8999] + late.x[9000], 8999 % 7 + 256);
  EXPECT_EQ(column([](int row) { return std::to_string(row % 9) + ".1"; }).type, MLP_FLOAT32);
  const Loaded large =
      column([](int row) { return row == 0 ? "0" : "1000000000." + std::to_string(row % 9); });
  EXPECT_EQ(large.x[3], 1000000000.3);
  EXPECT_EQ(column([](int row) { return "300.000" + std::to_string(row % 9); }).x[1], 300.0001);
  EXPECT_EQ(column([](int row) { return std::to_string(row % 9) + "e-60"; }).x[1], 1e-60);
}

TEST_F(Reading, LimitsAreRefusedByName) {
  const std::string blank(mlp::table::kMaxLeadingLines, '\n');
  EXPECT_THAT(refusal(blank + "1,a\n2,b\n"), HasSubstr("limit of its first 100000 lines"));
  EXPECT_EQ(load("1,a\n2,b\n" + blank + "3,a\n").x, (Numbers{1, 2, 3}));
  EXPECT_THAT(refusal(std::string(mlp::table::kMaxColumns, ',')),
              HasSubstr("limit of 1048576 columns"));
  EXPECT_THAT(refusal(std::string(mlp::table::kMaxRowBytes + 1, '1')),
              HasSubstr("limit of 64 MiB"));
  EXPECT_THAT(refusal("v,y\n1,a\n2," + std::string(5000, 'b')), HasSubstr("limit of 4096 bytes"));
  EXPECT_THAT(refusal("v,y\n" + lines(70'000, [](int row) { return "1,w" + std::to_string(row); })),
              HasSubstr("limit of 65536 categories"));
}

std::string idx(char type, const std::vector<std::uint32_t>& extents, const std::string& values) {
  std::string bytes{0, 0, type, static_cast<char>(extents.size())};
  for (const std::uint32_t extent : extents) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(extent >> shift);
  }
  return bytes + values;
}

TEST_F(Reading, IdxOfEveryType) {
  request.labels = write("labels", idx(8, {2}, "\x07\x03"));
  const Loaded images = load(idx(8, {2, 1, 2}, "\x00\xFF\x10\x01"s));
  EXPECT_EQ(images.x, (Numbers{0, 255, 16, 1}));
  EXPECT_EQ(images.labels, (Names{"7", "3"}));
  EXPECT_EQ(images.type, MLP_UINT8);
  EXPECT_EQ(load(idx(0x09, {2}, "\xFF\x02")).x, (Numbers{-1, 2}));
  EXPECT_EQ(load(idx(0x0B, {2}, "\xFF\xFE\x01\x00"s)).x, (Numbers{-2, 256}));
  EXPECT_EQ(load(idx(0x0C, {2}, "\x01\x00\x00\x01\xFF\xFF\xFF\xFF"s)).x, (Numbers{16777217, -1}));
  EXPECT_EQ(load(idx(0x0D, {2}, "\x3F\xC0\0\0\xC0\0\0\0"s)).x, (Numbers{1.5, -2}));
  EXPECT_EQ(load(idx(0x0E, {2}, "\x3F\xF8\0\0\0\0\0\0\xC0\0\0\0\0\0\0\0"s)).x, (Numbers{1.5, -2}));
}

TEST_F(Reading, DamagedIdxIsRefused) {
  EXPECT_THAT(refusal(idx(8, {1, 0}, "")), HasSubstr("no rows"));
  EXPECT_THAT(refusal(idx(8, {2, 2, 2}, "1234567")), HasSubstr("truncated"));
  EXPECT_THAT(refusal(idx(8, {2, 2, 2}, "123456789")), HasSubstr("goes on after"));
  EXPECT_THAT(refusal(idx(8, {2, 2, 2}, "").substr(0, 9)), HasSubstr("truncated"));
  EXPECT_THAT(refusal(idx(8, {1, 0xFFFFFFFF, 0xFFFFFFFF}, "")), HasSubstr("limit"));
  EXPECT_THAT(refusal(idx(0x0E, {0x7FFFFFFF, 1000}, "")), HasSubstr("limit"));
  EXPECT_THAT(refusal(idx(8, {1'000'000'000, 1000}, "abc")), HasSubstr("truncated"));
  request.labels = write("labels", idx(8, {3}, "\x01\x02\x03"));
  EXPECT_THAT(refusal(idx(8, {2, 2}, "1234")), AllOf(HasSubstr("has 2 rows"), HasSubstr("has 3")));
}

TEST_F(Reading, Hdf5Arrays) {
  const std::string name = path("a:b.h5");
  const hid_t file = H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const auto add = [&](const char* array, std::vector<hsize_t> extents, hid_t type,
                       const void* values) {
    const hid_t space = H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr);
    const hid_t dataset =
        H5Dcreate2(file, array, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dclose(dataset);
    H5Sclose(space);
  };
  const hid_t text = H5Tcopy(H5T_C_S1);
  H5Tset_size(text, 4);
  add("x", {3, 1, 2}, H5T_NATIVE_INT, std::array{1, 2, 3, 4, 5, 255}.data());
  add("table", {3, 3}, H5T_NATIVE_DOUBLE,
      std::array<double, 9>{1, NAN, 0.1, -9, 5, 0.2, 7, 8, 0.3}.data());
  add("row", {1, 3}, H5T_NATIVE_INT, std::array{1, -1, 1}.data());
  add("hot", {3, 2}, H5T_NATIVE_INT, std::array{1, 0, 0, 1, 0, 1}.data());
  add("words", {3}, text, "cat\0dog\0cat"s.c_str());
  add("long", {4}, H5T_NATIVE_INT64,
      std::array{(1L << 53) + 1, 1L << 53, (1L << 53) + 1, 1L << 53}.data());
  H5Tclose(text);
  H5Fclose(file);
  const auto read = [&](const std::string& data, const std::string& labels) {
    request.data = name + data;
    request.labels = labels.empty() ? "" : name + labels;
    return Loaded(mlp::table::load(request));
  };

  const Loaded images = read(":/x", ":/words");
  EXPECT_EQ(images.x, (Numbers{1, 2, 3, 4, 5, 255}));
  EXPECT_EQ(images.type, MLP_UINT8);
  EXPECT_EQ(images.labels, (Names{"cat", "dog", "cat"}));
  EXPECT_EQ(read(":x", ":/row").labels, (Names{"1", "-1", "1"}));
  EXPECT_EQ(read(":/x", ":/hot").labels, (Names{"0", "1", "1"}));
  EXPECT_THAT(error_of([&] { read("", ""); }),
              AllOf(HasSubstr("a:b.h5:/words"), HasSubstr("3 x 1 x 2")));
  EXPECT_EQ(read(":/long", ":/long").classes, (Names{"9007199254740992", "9007199254740993"}));
  request.missing = "-9";
  const Loaded table = read(":/table", "");
  EXPECT_EQ(table.x, (Numbers{1, kGap, kGap, 5, 7, 8}));
  EXPECT_EQ(table.y, (Numbers{0.1, 0.2, 0.3}));
}

}  // namespace
