// What each column is for: in a new model, and in one that exists.
#include "table/reading.hpp"

namespace {

using mlp::table::Purpose;
using std::to_string;
using support::kGap;
using support::Loaded;
using support::Names;
using support::Numbers;
using support::Reading;
using testing::AllOf;
using testing::HasSubstr;

TEST_F(Reading, GapsAreCountedAndRowsWithoutATargetLeftOut) {
  request.missing = "-999,unknown";
  const Loaded table =
      load("v,element,y\n1,Na,a\nNA,K,b\n?,unknown,a\n-999.0,,b\n,K,a\nNAN,NA,b\n5,Fe,\n6,K,NA\n");
  EXPECT_EQ(table.x, (Numbers{1, 1, kGap, 0, kGap, kGap, kGap, kGap, kGap, 0, kGap, kGap}));
  EXPECT_EQ(mlp::table::category_names(table.schema(), 1), (Names{"K", "Na"}));
  EXPECT_EQ(mlp_schema_column_has_gaps(table.schema(), 0), 1);
  EXPECT_EQ(table.data.rows_read, 8);
  EXPECT_THAT(table.summary, AllOf(HasSubstr("8 missing"), HasSubstr("2 rows without a target")));
  EXPECT_EQ(load("v,blank,y\n1,,a\n2,,b\n").columns, Names{"v"});
}

TEST_F(Reading, RowNumbersAreLeftOutButTimeStepsStay) {
  const auto columns = [&](const std::string& name, const std::function<std::string(int)>& cell) {
    const std::string rows =
        lines(30, [&](int row) { return cell(row) + ",0.5," + "ab"[row / 15]; });
    const Loaded table = load((name == "none" ? "" : name + ",v,kind\n") + rows);
    return mlp_dataset_columns(table.data.dataset.get());
  };
  const auto counting = [](int row) { return to_string(row + 1); };
  for (const char* name :
       {"", "Unnamed: 0", "Id", "index", "PassengerId", "sample_id", "No.", "none"}) {
    EXPECT_EQ(columns(name, counting), 1) << name;
  }
  for (const char* name : {"step", "t", "i", "grid", "GRID", "acid", "grid_index"}) {
    EXPECT_EQ(columns(name, counting), 2) << name;
  }
  EXPECT_EQ(columns("", [](int row) { return to_string(row * 7 % 31); }), 1);
  EXPECT_EQ(columns("id", [](int row) { return "p" + to_string(row); }), 1);
  EXPECT_EQ(columns("index", [](int row) { return to_string(row % 5); }), 2);
  EXPECT_EQ(columns("", [](int row) { return to_string(row) + ".5"; }), 2);
  EXPECT_EQ(columns("none", [](int row) { return to_string(row * 10); }), 2);
  request.features = "1,2";
  EXPECT_EQ(columns("id", counting), 2);
}

TEST_F(Reading, AMeasurementNamedLikeARowNumberStays) {
  for (const std::string name : {"NO", "No", "obs", "sample"}) {
    const auto table = [&](int step) {
      return name + ",v,y\n" + lines(30, [&](int row) {
               return to_string((row * 7 % 30 + 1) * step) + ",2,0.5" + to_string(row);
             });
    };
    EXPECT_EQ(load(table(29)).columns, (Names{name, "v"}));
    EXPECT_EQ(load(table(1)).columns, Names{"v"});
  }
}

TEST_F(Reading, LabelsTooLongForADoubleStayApart) {
  const Names labels{"9007199254740992", "9007199254740993", "9007199254740994"};
  EXPECT_EQ(load(lines(6, [&](int row) { return "0.5," + labels[row / 2]; })).classes, labels);
  const std::string late = lines(
      3000, [&](int row) { return "0.5," + (row < 2500 ? to_string(row % 2) : labels[row % 3]); });
  EXPECT_THAT(refusal(late), HasSubstr("--task classification"));
  request.task = "classification";
  EXPECT_EQ(load(late).classes.size(), 5);
}

TEST_F(Reading, FlagsChooseColumnsByNameNumberAndRange) {
  const std::string text = "a,\"b, c\",d,note,w\n1,2,0.5,x,3\n4,5,1.5,\xFF,0.25\n";
  request.target = " D";
  request.ignore = "note,5";
  EXPECT_EQ(load(text).x, (Numbers{1, 2, 4, 5}));
  request.ignore = "";
  request.features = "b, c";
  EXPECT_EQ(load(text).x, (Numbers{2, 5}));
  request.features = "2,1";
  EXPECT_EQ(load(text).x, (Numbers{2, 1, 5, 4}));
  request.features = "1-3";
  EXPECT_THAT(refusal(text), HasSubstr("both --features and --target"));
  request.features = "z";
  EXPECT_THAT(refusal(text), HasSubstr("no column 'z'"));
  request.features = request.categorical = "a";
  EXPECT_EQ(mlp::table::category_names(load(text).schema(), 0), (Names{"1", "4"}));
}

TEST_F(Reading, TheLastColumnIsTheTargetUnlessTheTableSpeaksAgainstIt) {
  EXPECT_THAT(load("a,b\n1,0.5\n2,1.5\n").summary, HasSubstr("b (the last column"));
  EXPECT_THAT(refusal(lines(50, [](int row) { return to_string(row % 3) + ",7,0"; })),
              HasSubstr("nearly constant"));
  EXPECT_THAT(refusal("Label,b\n1,0.5\n2,1.5\n"), HasSubstr("--target 'Label'"));
  EXPECT_THAT(refusal("a,Y1,Y2\n1,2,0.5\n2,3,1.5\n"), HasSubstr("--target 'Y1,Y2'"));
  EXPECT_THAT(refusal("species,mass,year\nA,1,2007\nB,2,2008\n"), HasSubstr("--target 'species'"));
  EXPECT_EQ(load("x,y,pressure\n1,2,0.5\n2,3,1.5\n").y, (Numbers{0.5, 1.5}));
  EXPECT_EQ(load("kind,target\nA,0.5\nB,1.5\n").y, (Numbers{0.5, 1.5}));
}

TEST_F(Reading, ClassesAreSortedAndKeepTheirSpelling) {
  const auto classes = [&](const Names& labels) {
    return load("v,y\n" + lines(400, [&](int row) { return "1," + labels[row % labels.size()]; }))
        .classes;
  };
  EXPECT_EQ(classes({"10", "9", "-1"}), (Names{"-1", "9", "10"}));
  EXPECT_EQ(classes({"+1", "-1", "1.0"}), (Names{"-1", "+1"}));
  EXPECT_EQ(classes({"2.0", "007"}), (Names{"2.0", "007"}));
  EXPECT_EQ(classes({"b", "A", "a"}), (Names{"A", "a", "b"}));
  EXPECT_EQ(classes({"0.5", "1.5"}), Names{});
  request.task = "classification";
  EXPECT_EQ(classes({"0.50", "1.5"}), (Names{"0.50", "1.5"}));
  request.categorical = "y";
  EXPECT_EQ(classes({"1.1", "1.10", "2"}), (Names{"1.1", "1.10", "2"}));
  EXPECT_EQ(classes({"1", "2", "other"}), (Names{"1", "2", "other"}));
}

TEST_F(Reading, WholeNumbersAreClassesOnlyIfFew) {
  const auto table = [&](const std::function<int(int)>& target) {
    return "v,amount\n" + lines(1000, [&](int row) { return "1," + to_string(target(row)); });
  };
  EXPECT_EQ(load(table([](int row) { return row % 20; })).classes.size(), 20);
  EXPECT_EQ(load(table([](int row) { return row % 50 * 100; })).y.size(), 1000);
  EXPECT_THAT(refusal(table([](int row) { return row % 50; })), HasSubstr("--task"));
  request.task = "regression";
  EXPECT_EQ(load(table([](int row) { return row % 3; })).y.size(), 1000);
  request.task = "classification";
  EXPECT_THAT(refusal(table([](int row) { return row; })), HasSubstr("too many for classes"));
}

TEST_F(Reading, SeveralTargets) {
  request.target = "p,q";
  EXPECT_EQ(load("v,q,p\n1,0.5,2\n2,1.5,3\n").y, (Numbers{2, 0.5, 3, 1.5}));
  EXPECT_EQ(load("v,p,q\n1,0,1\n2,1,0\n").labels, (Names{"q", "p"}));
  const Loaded both = load("v,p,q\n1,yes,1\n2,no,1\n3,yes,0\n");
  EXPECT_EQ(both.y, (Numbers{1, 1, 0, 1, 1, 0}));
  EXPECT_EQ(mlp::table::suggested_task(both.data.dataset.get()), "multilabel");
  EXPECT_EQ(mlp::table::label_word(both.schema(), 0, false), "no");
  EXPECT_THAT(refusal("v,p,q\n1,a,1\n2,b,1\n3,c,0\n"), HasSubstr("column 'p' has 3"));
}

TEST_F(Reading, TextThatIsNoCategoryNeedsAFlag) {
  const auto table = [&](const std::function<std::string(int)>& cell) {
    return "v,text,y\n" +
           lines(100, [&](int row) { return "1," + cell(row) + "," + "ab"[row % 2]; });
  };
  EXPECT_THAT(refusal(table([](int row) { return "name" + to_string(row); })),
              HasSubstr("--ignore 'text'"));
  EXPECT_THAT(refusal(table([](int row) { return "$" + to_string(row % 30); })),
              HasSubstr("no plain numbers"));
  const std::string cased = table([](int row) { return row == 7 ? "Red" : "red"; });
  EXPECT_THAT(refusal(cased), HasSubstr("both 'Red' and 'red'"));
  request.categorical = "text";
  EXPECT_EQ(mlp_schema_categories(load(cased).schema(), 1), 2);
}

TEST_F(Reading, LabelsInAFileOfTheirOwn) {
  request.labels = write("labels", "id,kind\n1,b\n2,\n3,a\n");
  const Loaded table = load("1,2\n3,4\n5,6\n");
  EXPECT_EQ(table.x, (Numbers{1, 2, 5, 6}));
  EXPECT_EQ(table.labels, (Names{"b", "a"}));
}

TEST_F(Reading, RowNumbersUnderOtherNamesAndInOtherPlaces) {
  const auto rows = [](const std::string& before, const std::string& after) {
    return lines(30, [&](int row) { return before + to_string(row + 1) + after; });
  };
  for (const std::string name : {"X", "...1", "V1", "level_0", "patientid", "Case", "case_no"}) {
    EXPECT_EQ(load(name + ",v,kind\n" + rows("", ",0.5,a") + "31,1,b\n32,1,b\n").columns,
              Names{"v"})
        << name;
  }
  request.target = "out";
  EXPECT_EQ(load("out,id,v\n" + rows("0.5,", ",2")).columns, Names{"v"});
  EXPECT_EQ(load("v,id,out\n" + rows("2,", ",0.5")).columns, Names{"v"});
  EXPECT_EQ(load("X,v,out\n" + rows("", ".5,2,0.5")).columns, (Names{"X", "v"}));
  EXPECT_EQ(load("X,Y,out\n" + rows("", ",2,0.5")).columns, (Names{"X", "Y"}));
  EXPECT_EQ(load("x,v,out\n" + rows("", ",2,0.5")).columns, (Names{"x", "v"}));
}

TEST_F(Reading, ALastColumnThatLeaksOrIsAnIdIsNoDefaultTarget) {
  const auto table = [](const std::string& header, const Names& rows) {
    return header + lines(30, [&](int row) { return "0.5," + rows[row % rows.size()]; });
  };
  EXPECT_THAT(refusal(table("v,a,b,c\n", {"1,0,0", "0,1,0", "0,0,1"})),
              HasSubstr("--target '2-4'"));
  EXPECT_THAT(refusal(table("v,k_b,k_c\n", {"False,False", "True,False", "False,True"})),
              HasSubstr("--target '2-3'"));
  EXPECT_EQ(load(table("v,k_b,k_c\n", {"0,0", "1,1", "0,1"})).classes, (Names{"0", "1"}));
  EXPECT_THAT(refusal("v,kind,id\n0.5,1,0\n1.5,1,1\n2.5,2,2\n"), HasSubstr("--target 'kind'"));
  EXPECT_EQ(load("v,index\n1,0.5\n2,1.5\n").y, (Numbers{0.5, 1.5}));
  EXPECT_EQ(load(table("v,class_id\n", {"1", "2"})).classes, (Names{"1", "2"}));
}

TEST_F(Reading, LabelsAreJoinedByTheirId) {
  const std::string rows = "id,v\n1,0.5\n2,1.5\n3,2.5\n";
  request.labels = write("labels", "ID,kind\n3,c\n9,z\n1.0,a\n2,b\n");
  EXPECT_EQ(load(rows).labels, (Names{"a", "b", "c"}));
  request.labels = write("labels", ",kind\n3,c\n1,a\n2,b\n");
  EXPECT_THAT(refusal(rows), HasSubstr("the ids differ"));
  request.labels = write("labels", "id,kind\n3,c\n3,a\n2,b\n");
  EXPECT_THAT(refusal(rows), HasSubstr("'3' twice"));
  request.labels = write("labels", "0\n0\n1\n1\n");
  EXPECT_THAT(refusal(rows), HasSubstr("--header yes"));
  request.labels = write("labels", "id,kind\n3,c\n4,a\n2,b\n");
  EXPECT_THAT(refusal(rows), HasSubstr("lacks '1'"));
  request.ignore = "1";
  EXPECT_EQ(load(rows).labels, (Names{"c", "a", "b"}));
}

TEST_F(Reading, LabelsThatOnlyLookLikeNumbersOrGaps) {
  const std::string regions = "v,y\n1,EU\n2,NA\nNA,AS\n";
  EXPECT_THAT(refusal(regions), HasSubstr("--not-missing NA or --missing NA"));
  request.missing = "NA";
  EXPECT_EQ(load(regions).labels, (Names{"EU", "AS"}));
  request.missing = "";
  request.not_missing = "NA";
  EXPECT_EQ(load(regions).labels, (Names{"EU", "NA", "AS"}));
  EXPECT_EQ(load(regions).x, (Numbers{1, 2, kGap}));
  request.task = "classification";
  EXPECT_EQ(load("v,y\n1,1.1\n2,1.10\n3,1\n4,1.0\n").classes, (Names{"1", "1.1", "1.10"}));
  EXPECT_EQ(load("v,y\n1,1\n2,2\n3,3+\n").classes, (Names{"1", "2", "3+"}));
  EXPECT_THAT(refusal("species,year\nA,2007\nB,2008\n"), HasSubstr("--target 'species'"));
}

class ForModel : public Reading {
 protected:
  void train_on(const std::string& text) {
    model = support::trained_on(load(text).data);
    request = {};
  }
  Loaded load_for(const std::string& text, Purpose purpose = Purpose::predict) {
    request.data = write("more", text);
    return Loaded(mlp::table::load_for(model.get(), request, purpose));
  }
  std::string refusal_for(const std::string& text, Purpose purpose = Purpose::predict) {
    return error_of([&] { load_for(text, purpose); });
  }

  mlp::client::Model model;
};

TEST_F(ForModel, ColumnsMatchByName) {
  request.missing = "-9";
  train_on("id,mass,colour,y\n1,5,red,-1\n2,-9,blue,1\n");
  const Loaded rows = load_for("extra;COLOUR ; Mass\n\xFF;Red;0,1\nx;blue;-9\n");
  EXPECT_EQ(rows.x, (Numbers{0.1, 1, kGap, 0}));
  EXPECT_EQ(rows.columns, (Names{"mass", "colour"}));
  EXPECT_THAT(load_for("mass,colour\n1,green\n").summary, HasSubstr("'green'"));
  EXPECT_EQ(load_for("mass,colour,y\n1,red,\n2,red,?\n").x.size(), 4);
  EXPECT_EQ(load_for("y,mass,colour\n1.0,1,red\n,2,red\n-1,3,red\n", Purpose::evaluate).labels,
            (Names{"1", "-1"}));
  EXPECT_THAT(refusal_for("weight,colour\n1,red\n"), HasSubstr("lacks the model's column 'mass'"));
  EXPECT_THAT(refusal_for("mass,colour\n1,red\n", Purpose::evaluate), HasSubstr("target 'y'"));
  EXPECT_THAT(refusal_for("mass,colour,y\n1,red,3\n", Purpose::evaluate),
              HasSubstr("unknown label '3'"));
  EXPECT_THAT(refusal_for("mass,colour\n1,red\nheavy,red\n"), HasSubstr("line 3, column 1"));
  request.features = "weight,colour";
  EXPECT_EQ(load_for("colour,weight\nred,7\n").x, (Numbers{7, 0}));
}

TEST_F(ForModel, ARowOfGapsKeepsItsPlaceAmongThePredictions) {
  train_on("a,b,y\n1,2,0.5\n,,\n3,4,1.5\n");
  EXPECT_EQ(load_for("a,b\n,\n1,2\n\n,\n3,4\n,\n,\n").x,
            (Numbers{kGap, kGap, 1, 2, kGap, kGap, 3, 4}));
}

TEST_F(ForModel, AccentsMatchHoweverTheyWereTyped) {
  const std::string text = "Höhe,y\n1,caf\u00E9\n2,cafe\u0301\n3,tea\n";
  EXPECT_EQ(load(text).classes, (Names{"caf\u00E9", "tea"}));
  EXPECT_THAT(refusal(text + "4,ｔｅａ\n"), HasSubstr("Spell them alike"));
  train_on(text);
  EXPECT_EQ(load_for("Y,HO\u0308HE\nCAFÉ,7\n", Purpose::evaluate).labels, Names{"caf\u00E9"});
}

TEST_F(ForModel, WithoutNamesTheTrainingFileShowsWhereColumnsAre) {
  request.target = "1";
  request.ignore = "3";
  train_on("a,5,6,7\nb,8,9,10\n");
  EXPECT_EQ(load_for("a,1,2,3\n").x, (Numbers{1, 3}));
  EXPECT_EQ(load_for("1,2,3\n").x, (Numbers{1, 3}));
  EXPECT_EQ(load_for("b,1,3\n", Purpose::evaluate).x, (Numbers{1, 3}));
  EXPECT_EQ(load_for("1,3\n").x, (Numbers{1, 3}));
  EXPECT_EQ(load_for("b,1,2,3\n", Purpose::evaluate).labels, Names{"b"});
  EXPECT_THAT(refusal_for("1,2,3,4,5\n"), HasSubstr("takes 2 features"));
}

TEST_F(ForModel, AWidthThatFitsTwoLayoutsIsNotGuessed) {
  train_on("id,a,b,y\n1,5,6,0.5\n2,7,8,1.5\n");
  EXPECT_THAT(refusal_for("3,4,5\n"), HasSubstr("--features 2-3 or --features 1-2"));
  request.ignore = "1";
  EXPECT_EQ(load_for("3,4,5\n").x, (Numbers{4, 5}));
  request = {};
  train_on("id,a,b,y\n1,5,6,cat\n2,7,8,dog\n");
  EXPECT_EQ(load_for("3,4,5\n").x, (Numbers{4, 5}));
  EXPECT_EQ(load_for("3,4,cat\n").x, (Numbers{3, 4}));
}

TEST_F(ForModel, AModelWithoutASchemaTakesColumnsInOrder) {
  const auto options = mlp::client::make<mlp::client::Options>(mlp_options_create);
  mlp_options_set(options.get(), "task", "multiclass");
  model = mlp::client::make<mlp::client::Model>(mlp_model_create, 2, 2, options.get());
  const Loaded rows = load_for("\"\",a,b,kind\n1,5,6,dog\n2,7,8,cat\n", Purpose::evaluate);
  EXPECT_EQ(rows.x, (Numbers{5, 6, 7, 8}));
  EXPECT_EQ(rows.labels, (Names{"1", "0"}));
  EXPECT_EQ(load_for("label,a,b\n1,5,6\n").x, (Numbers{5, 6}));
  const std::string label_first = lines(30, [](int row) { return to_string(row % 2) + ",5,0"; });
  EXPECT_THAT(refusal_for(label_first), HasSubstr("--target 1"));
  request.target = "1";
  EXPECT_EQ(load_for(label_first).x[0], 5);
}

TEST_F(ForModel, NamesInATitleOrACommentStillCount) {
  train_on("a,b,y\n1,2,0.5\n3,4,1.5\n");
  for (const char* text : {"# b a\n# cm cm\n8 7\n", "# b a\n# ---\n8 7\n", "# b,a\n8 7\n",
                           "% b a\n8 7\n", "# columns: b a\n# made today\n8,7\n"}) {
    EXPECT_EQ(load_for(text).x, (Numbers{7, 8})) << text;
  }
  EXPECT_THAT(refusal_for("# first b then a\n8 7\n"), HasSubstr("--skip 1"));
}

TEST_F(ForModel, AnIndexWithoutANameShiftsNoFeature) {
  const auto indexed = [](int rows) {
    return lines(rows, [](int row) { return to_string(row) + ",7.5,8"; });
  };
  train_on("a,b,y\n1.5,2,0.5\n3,4,1.5\n");
  EXPECT_EQ(load_for(indexed(30)).x[0], 7.5);
  EXPECT_THAT(load_for("7.5,8\n").summary, HasSubstr("Matched by position"));
  EXPECT_THAT(refusal_for(indexed(5)), HasSubstr("--features 1-2 or --features 2-3"));
  train_on("a,b,y\n1.5,2,cat\n3,4,dog\n");
  EXPECT_EQ(load_for("73,7.5,8\n5,7,8\n18,7,8\n").x[0], 7.5);
  EXPECT_THAT(refusal_for("73,2,3\n"), HasSubstr("--features 2-3"));
  EXPECT_EQ(load_for("73,7.5,?\n").x, (Numbers{73, 7.5}));
  train_on("step,b,y\n0,2,0.5\n1,4,1.5\n");
  EXPECT_EQ(load_for(indexed(30)).x[0], 0);
}

TEST_F(ForModel, TheTrainingRangesShowColumnsOutOfPlace) {
  const auto row = [](int at) {
    return to_string(20 + at % 50) + "," + to_string(1 + at % 2) + ",0." + to_string(at % 9);
  };
  train_on("age,sex,dose,y\n" +
           lines(200, [&](int at) { return row(at) + ",0.5" + to_string(at); }));
  // pandas writes the index of a sample, and the target is gone, so the width is the same.
  const std::string sample =
      lines(50, [&](int at) { return to_string(at * 37 % 200) + "," + row(at); });
  EXPECT_THAT(refusal_for(sample), HasSubstr("--features 2-4 fits"));
  EXPECT_THAT(refusal_for("1,45,0.5\n"), HasSubstr("out of place"));
  EXPECT_EQ(load_for("95,1,0.5\n").x, (Numbers{95, 1, 0.5}));
  request.features = "2-4";
  EXPECT_EQ(load_for(sample).x[3], 21);
}

TEST_F(ForModel, AFileIsReadAsTheTrainingFileWas) {
  train_on("0.4,2.5,5.5\n2.3,0.8,3.8\n");
  EXPECT_EQ(load_for("0,1\n0.5,1\n1,1\n1.5,1.5\n").x.size(), 8);
  EXPECT_EQ(load_for("0,1\n0.5,1.5\n").x.size(), 4);
  request.format.comments = false;
  request.categorical = "ticket";
  request.numeric = "re";
  const std::string text = "ticket,re,y\n7,1E3,0.5\n#2,1E3,1.5\n9,1E4,2.5\n";
  train_on(text);
  EXPECT_EQ(load_for(text).x, (Numbers{1, 1000, 0, 1000, 2, 10000}));
}

TEST_F(ForModel, TheDecimalMarkIsRemembered) {
  train_on("area;b;y\n8.654;2;87,04\n6.732;4;67,82\n");
  EXPECT_EQ(load_for("area;b\n8.476;2\n").x, (Numbers{8476, 2}));
  EXPECT_EQ(load_for("area;b\n8.476;2.5\n").x, (Numbers{8.476, 2.5}));
  EXPECT_EQ(load_for("area,b\n8.476,2\n").x, (Numbers{8.476, 2}));
  EXPECT_THAT(refusal_for("area\tb\n8.476\t2\n"), HasSubstr("--decimal"));
}

TEST_F(ForModel, NoRowToPredictIsLost) {
  train_on("a,b,y\n1,2,0.5\n3,4,1.5\n");
  EXPECT_EQ(load_for("id,a,b\n#1,1,2\n#2,3,4\n3,5,6\n").x, (Numbers{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(load_for(",\n1,2\n").x, (Numbers{kGap, kGap, 1, 2}));
  EXPECT_THAT(load_for("a,b\n1,2\n#3.5,4\n5,6\n").summary, HasSubstr("1 comment"));
  train_on("a,y\n1,0.5\n3,1.5\n");
  EXPECT_EQ(load_for("a\n1\n\n2\n\n").x, (Numbers{1, kGap, 2}));
}

TEST_F(ForModel, ResumingSeesTheSameValues) {
  const std::string text =
      "t,empty,v,y\n" + lines(9000, [](int row) {
        return to_string(row * 2'000'003LL) + ",," + to_string(std::sin(row)) + "," + "ab"[row % 2];
      });
  const Numbers first = load(text).x;
  train_on(text);
  EXPECT_EQ(load_for(text, Purpose::train).x, first);
}

}  // namespace
