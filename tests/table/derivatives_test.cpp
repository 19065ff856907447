// Known derivatives, from columns and from arrays.
#include "support/npy.hpp"
#include "table/reading.hpp"

namespace {

using mlp::table::Purpose;
using support::kGap;
using support::Loaded;
using support::Names;
using support::Numbers;
using testing::HasSubstr;

class Derivatives : public support::Reading {
 protected:
  static Numbers of(const support::Data& data) {
    const mlp_dataset* const dataset = data.dataset.get();
    if (mlp_dataset_has_derivatives(dataset) == 0) return {};
    const std::int64_t rows = mlp_dataset_rows(dataset);
    Numbers values(rows * mlp_dataset_targets(dataset) * mlp_dataset_columns(dataset));
    mlp::client::check(mlp_dataset_read_derivatives(dataset, 0, rows, values.data()));
    for (double& value : values) value = std::isnan(value) ? kGap : value;
    return values;
  }
  void give_array(const std::string& shape, const Numbers& values) {
    request.derivatives = write("dy", support::npy("<f8", shape, support::bytes_of(values)));
  }
};

TEST_F(Derivatives, ColumnsHoldThemAndAreRemembered) {
  request.target = "p,q";
  request.derivative_columns = {"dq/da=q/a", "6=P/2"};
  const Loaded rows = load("a,m/s,p,q,dq/da,slope\n1,2,1,0,0.1,7\n3,4,,1,0.2,8\n5,6,0,1,,9\n");
  EXPECT_EQ(rows.columns, (Names{"a", "m/s"}));
  EXPECT_EQ(of(rows.data), (Numbers{kGap, 7, 0.1, kGap, kGap, 9, kGap, kGap}));

  const auto model = support::trained_on(rows.data);
  const auto again = [&](const std::string& text) {
    request.data = write("more", text);
    return of(mlp::table::load_for(model.get(), request, Purpose::evaluate));
  };
  request = {};
  EXPECT_EQ(again("slope,q,p,m/s,a\n3,1,1,1,1\n"), (Numbers{kGap, 3, kGap, kGap}));
  EXPECT_EQ(again("1,2,1,0,4,5\n"), (Numbers{kGap, 5, 4, kGap}));
  EXPECT_EQ(again("q,p,m/s,a\n1,1,1,1\n"), Numbers{});
  request.derivative_columns = {"other=q/m/s"};
  EXPECT_EQ(again("other,q,p,m/s,a\n3,1,1,1,1\n"), (Numbers{kGap, kGap, kGap, 3}));
}

TEST_F(Derivatives, AnArrayFollowsTheRowsIntoEachShare) {
  const std::string text = "a,b,y\n1,2,0.5\n3,4,\n5,6,1.5\n7,8,2.5\n";
  give_array("4, 1, 2", {1, 2, 3, 4, 5, NAN, 7, 8});
  request.shares = 2;
  EXPECT_EQ(of(load(text).data), (Numbers{1, 2}));
  request.share = 1;
  EXPECT_EQ(of(load(text).data), (Numbers{5, kGap, 7, 8}));
}

TEST_F(Derivatives, WhatCannotBeOneIsNamed) {
  const std::string text = "a,kind,d,y\n1,red,2,0.5\n3,blue,4,1.5\n";
  request.target = "y";
  request.features = "a,kind";
  give_array("2, 2, 1", {1, NAN, 3, NAN});
  EXPECT_THAT(refusal(text),
              testing::AllOf(HasSubstr("here 2 x 1 x 2"), HasSubstr("is 2 x 2 x 1")));
  give_array("2, 1, 2", {1, NAN, INFINITY, NAN});
  EXPECT_THAT(refusal(text), HasSubstr("row 2, column 1 is infinite"));
  give_array("2, 1, 2", {1, NAN, 3, 0});
  EXPECT_THAT(refusal(text), HasSubstr("by column 'kind', which is categorical"));
  request.derivatives = "";
  for (const auto& [flag, words] : {std::pair{"d=y/kind", "categorical"},
                                    {"d=y/z", "a feature (a, kind)"},
                                    {"z=y/a", "one column"},
                                    {"a=y/a", "both --features and --derivative"}}) {
    request.derivative_columns = {flag};
    EXPECT_THAT(refusal(text), HasSubstr(words));
  }
  request.derivative_columns = {"d=y/a"};
  request.task = "classification";
  EXPECT_THAT(refusal(text), HasSubstr("regression"));
}

}  // namespace
