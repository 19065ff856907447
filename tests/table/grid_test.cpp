// Variables as columns. NetCDF's own ncgen makes the files.
#include <cstdlib>

#include "table/reading.hpp"

namespace {

using mlp::table::Purpose;
using support::kGap;
using support::Loaded;
using support::Names;
using support::Numbers;
using testing::AllOf;
using testing::HasSubstr;

constexpr const char* kRun = R"(
  dimensions: time = UNLIMITED; z = 2; x = 3; x_edge = 4;
  variables:
    double time(time); time:units = "days since 2000-01-01";
    float z(z); int x(x); double dt;
    short u(time, z, x); u:scale_factor = 0.5; u:add_offset = 10.; u:_FillValue = -1s;
    float T(x, z); float edge(x_edge);
    float tau(time, z, x); tau:missing_value = -999.9;
  data:
    time = 7; z = 0.1, 0.2; x = 1, 2, 3; dt = 60; edge = 1, 2, 3, 4;
    u = 0, 1, 2, -1, 4, 5; T = 11, 21, 12, 22, 13, 23; tau = 0.5, -999.9, 2.5, 3.5, 4.5, 5.5;)";

class Grids : public support::Reading {
 protected:
  std::string netcdf(const std::string& name, const std::string& cdl,
                     const std::string& format = "nc4") {
    const std::string command = "ncgen -k " + format + " -o '" + path(name) + "' '" +
                                write("cdl", "netcdf n {" + cdl + "}") + "'";
    EXPECT_EQ(std::system(command.c_str()), 0);
    return path(name);
  }
  static std::string changed(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
  }
  Loaded read(const std::string& features, const std::string& target) {
    request.features = features;
    request.target = target;
    return Loaded(mlp::table::load(request));
  }
  std::string error(const std::string& features, const std::string& target) {
    return error_of([&] { read(features, target); });
  }
};

TEST_F(Grids, VariablesAreUnpackedAndBroadcastByName) {
  for (const char* format : {"nc3", "nc6", "nc5", "nc4"}) {
    request.data = netcdf("a.nc", kRun, format);
    request.spool_folder = format[2] == '4' ? path("") : "";
    const Loaded rows = read("u,T,x,dt", "tau");
    EXPECT_EQ(rows.x, (Numbers{10, 11, 1,  60, 11, 13, 3,    60, kGap, 21,
                               1,  60, 12, 22, 2,  60, 12.5, 23, 3,    60}));
    EXPECT_EQ(rows.y, (Numbers{0.5, 2.5, 3.5, 4.5, 5.5}));
    EXPECT_THAT(rows.summary, AllOf(HasSubstr("6 rows"), HasSubstr("1 row without a target")));
  }
}

TEST_F(Grids, AKeptDimensionMakesColumns) {
  request.data = netcdf("a.nc", kRun);
  request.kept_dimensions = "z";
  const Loaded rows = read("T,x", "tau");
  EXPECT_EQ(rows.columns, (Names{"T[z=0.1]", "T[z=0.2]", "x"}));
  EXPECT_EQ(rows.x, (Numbers{11, 21, 1, 13, 23, 3}));
  EXPECT_EQ(rows.y, (Numbers{0.5, 3.5, 2.5, 5.5}));
  EXPECT_EQ(read("T[z=0.2]", "tau[z=0.2]").x, (Numbers{21, 22, 23}));
  request.more_data = {netcdf("b.nc", changed(kRun, "z = 0.1, 0.2", "z = 0.2, 0.1"))};
  EXPECT_THAT(error("T", "tau"), AllOf(HasSubstr("z 0.1, 0.2"), HasSubstr("b.nc has 0.2, 0.1")));
}

TEST_F(Grids, FilesAreJoinedInOrderIfTheyAgree) {
  request.data = netcdf("a.nc", kRun);
  const std::string longer = R"(
    dimensions: x = 3; z = 2; time = 2;
    variables: float tau(x, z, time); double u(z); double time(time); time:units = "days since 2001-01-01";
    data: tau = 1, 7, 4, 10, 2, 8, 5, 11, 3, 9, 6, 12; u = 1, 2; time = 1, 2;)";
  request.more_data = {
      netcdf("b.nc", changed(longer, "double u(z);", "double u(z); float z(z);") + "z = 5, 6;")};
  EXPECT_EQ(read("z", "tau").y,
            (Numbers{0.5, 2.5, 3.5, 4.5, 5.5, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}));
  EXPECT_THAT(error("T", "tau"), HasSubstr("b.nc lacks the variable 'T'"));
  EXPECT_THAT(error("u", "tau"),
              AllOf(HasSubstr("u (time 1, z 2, x 3)"), HasSubstr("b.nc has u (z 2)")));
  EXPECT_THAT(error("time", "tau"), HasSubstr("days since 2001-01-01"));
  request.more_data = {netcdf("b.nc", changed(kRun, "x = 3;", "x = 6;"))};
  EXPECT_THAT(error("z", "tau"), HasSubstr("b.nc has tau (time 1, z 2, x 6)"));
}

TEST_F(Grids, WhatCannotBeReadIsNamed) {
  request.data = netcdf("a.nc", kRun, "nc3");
  EXPECT_THAT(error("edge", "tau"), HasSubstr("edge (x_edge 4) and tau (time 1, z 2, x 3)"));
  EXPECT_THAT(error("t", "tau"), HasSubstr("no variable 't'"));
  EXPECT_THAT(error("u", ""), HasSubstr("--target"));
  EXPECT_THAT(error("", "tau"), AllOf(HasSubstr("--features"), HasSubstr("(x 3, z 2)")));
  for (const char* format : {"nc3", "nc6", "nc5"}) {
    const std::string bytes = support::read_file(netcdf("a.nc", kRun, format));
    request.data = write("short.nc", bytes.substr(0, bytes.size() - 4));
    EXPECT_THAT(error("u", "tau"), HasSubstr("truncated")) << format;
  }
  request.data = netcdf("a.nc", changed(kRun, "22,", "Infinity,"));
  EXPECT_THAT(error("T", "tau"), HasSubstr("infinite at (time 0, z 1, x 1)"));
}

TEST_F(Grids, TheConventionsForMissingValuesHold) {
  request.data = netcdf("a.nc", R"(
    dimensions: n = 3; letters = 4;
    variables:
      short single(n); single:scale_factor = 0.1f; single:valid_range = 0.f, 100.f;
      short packed(n); packed:scale_factor = 0.1f; packed:valid_max = 1000s;
      byte wide(n); wide:_Unsigned = "true"; wide:_FillValue = -1b;
      float unwritten(n); char soil(n, letters); string kind(n); int64 id(n);
    data:
      single = 1000, 1001, 5; packed = 1000, 1001, 5; wide = -2, -1, 3; unwritten = 1, _, 3;
      soil = "sand", "mud", "sand"; kind = "b", "a", "b";
      id = 9007199254740993, 9007199254740992, 9007199254740993;)");
  const Loaded rows = read("single,packed,wide,unwritten,soil", "kind");
  EXPECT_EQ(rows.x, (Numbers{100, 100, 254, 1, 1, kGap, kGap, kGap, kGap, 0, 0.5, 0.5, 3, 3, 1}));
  EXPECT_EQ(rows.labels, (Names{"b", "a", "b"}));
  request.task = "classification";
  EXPECT_EQ(read("wide", "id").classes.size(), 2);
}

// The grid is larger than a slab, and no multiple of one.
TEST_F(Grids, ALargeTransposedVariableKeepsItsPlaces) {
  constexpr int kX = 211;
  constexpr int kY = 307;
  std::string by_rows;
  std::string by_columns;
  for (int at = 0; at < kX * kY; ++at) {
    by_rows += (at == 0 ? "" : ",") + std::to_string(at);
    by_columns += (at == 0 ? "" : ",") + std::to_string(at % kY * kX + at / kY);
  }
  request.data = netcdf(
      "a.nc", "dimensions: y = 307; x = 211; variables: int a(x, y); int b(y, x); data: b = " +
                  by_rows + "; a = " + by_columns + ";");
  request.spool_folder = path("");
  const Loaded rows = read("a", "b");
  EXPECT_EQ(rows.y.back(), kX * kY - 1);
  EXPECT_EQ(rows.x, rows.y);
}

TEST_F(Grids, AModelRemembersItsVariablesAndDimensions) {
  request.data = netcdf("a.nc", kRun);
  const auto model = support::trained_on(read("x,z,time", "tau").data);
  request = {};
  const std::string coordinates = R"(
    dimensions: x = 2; z = 2; time = 1;
    variables: int x(x); int z(z); int time(time); time:units = "days since 2000-01-01";
    data: x = 1, 2; z = 5, 6; time = 9;)";
  request.data = netcdf("b.nc", coordinates);
  const auto predicted = [&] {
    return Loaded(mlp::table::load_for(model.get(), request, Purpose::predict)).x;
  };
  EXPECT_EQ(predicted(), (Numbers{1, 5, 9, 2, 5, 9, 1, 6, 9, 2, 6, 9}));
  request.data = netcdf("b.nc", changed(coordinates, "2000", "1970"));
  EXPECT_THAT(error_of(predicted), HasSubstr("since 1970"));
}

}  // namespace
