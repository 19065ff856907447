#include <cmath>
#include <functional>

#include "io/editor.hpp"
#include "io/samples.hpp"

namespace support {
namespace {

class Checkpoint : public FileTest {
 protected:
  void expect_round_trip(const Model& model) {
    ok(mlp_model_save(model.get(), path));
    EXPECT_TRUE(Fingerprint(*make<Model>(mlp_model_load, path)) == Fingerprint(*model));
  }
  void save_edited(const std::function<void(Editor&)>& edit) {
    ok(mlp_model_save(sample_model().get(), path));
    Editor editor(name);
    edit(editor);
  }
  void expect_refused(const std::string& words, const std::function<void(Editor&)>& edit,
                      mlp_status status = MLP_ERROR_FORMAT) {
    save_edited(edit);
    EXPECT_TRUE(fails(attempt<Model>(mlp_model_load, path), status, words)) << words;
  }
  // These two replace an array of doubles, or an attribute.
  void expect_refused(const std::string& words, const char* array, const Extents& shape,
                      const std::vector<double>& values, mlp_status status = MLP_ERROR_FORMAT) {
    expect_refused(
        words, [&](Editor& file) { file.array(array, H5T_IEEE_F64LE, shape, values); }, status);
  }
  void expect_refused(const std::string& words, const char* object, const char* attribute,
                      const char* text) {
    expect_refused(words, [&](Editor& file) { file.set(object, attribute, text); });
  }
};

TEST_F(Checkpoint, RoundTripsBitForBitAroundEachPanelAndChunk) {
  for (const char* hidden : {"none", "1", "127,128,129", "700,1900", "2,3,4,5,6,7,8,9,10,11,12"}) {
    expect_round_trip(sample_model(1, hidden));
  }
}

TEST_F(Checkpoint, RoundTripsLongAndEmptyLists) {
  constexpr int kColumns = 200000;
  const auto model =
      make<Model>(mlp_model_create, kColumns, 1, options({{"hidden", "none"}}).get());
  expect_round_trip(model);
  model->network.schema.notes = sample_schema().notes;
  for (int note = 0; note < 300; ++note)
    model->network.schema.notes[mlp::concat("n", note)] = "text";
  for (int column = 0; column < kColumns; ++column)
    model->network.schema.columns.push_back({mlp::concat("x", column), {}});
  model->settings().class_weights.given.assign(30000, 0.1);
  model->network.scaling[MLP_OUTPUTS] = mlp::Scaling({1e9}, {0.5});
  model->training->state.steps = 7;  // plain SGD leaves no more than this
  expect_round_trip(model);
}

TEST_F(Checkpoint, HoldsOutputsByInputsThatHdf5ItselfVerifies) {
  const Model model = sample_model(2, "300,700");
  ok(mlp_model_save(model.get(), path));
  std::vector<float> weight(700 * 300);
  ok(mlp_model_get_layer(model.get(), 1, weight.data(), nullptr, 700, 300));
  EXPECT_EQ(Editor(name).read("/layers/1/weight"),
            std::vector<double>(weight.begin(), weight.end()));
}

TEST_F(Checkpoint, IsSmallWithoutState) {
  const auto model = make<Model>(mlp_model_create, 784, 10, options({{"hidden", "256"}}).get());
  ok(mlp_model_save(model.get(), path));
  EXPECT_LT(read_file(name).size(), 4 * mlp_model_parameters(model.get()) + 32 * 784 + 6000);
}

TEST_F(Checkpoint, HasTheSameBytesInMemory) {
  const Model model = sample_model();
  ok(mlp_model_save(model.get(), path));
  void* bytes = nullptr;
  std::size_t size = 0;
  ok(mlp_model_save_memory(model.get(), &bytes, &size));
  const std::string image(static_cast<const char*>(bytes), size);
  mlp_free(bytes);
  EXPECT_TRUE(image == read_file(name));
  EXPECT_TRUE(Fingerprint(*make<Model>(mlp_model_load_memory, image.data(), size)) ==
              Fingerprint(*model));
  EXPECT_TRUE(fails(attempt<Model>(mlp_model_load_memory, image.data(), size - 1), MLP_ERROR_FORMAT,
                    "truncated"));
}

// The files are kept as version 1 wrote them: 20 epochs of Adam on Iris, with gaps in the sepal's
// length and the petal's width as a category.
TEST_F(Checkpoint, Version1StillPredictsAndResumes) {
  const auto model = make<Model>(mlp_model_load, source_path("tests/fixtures/model_v1.h5").c_str());
  const auto data =
      make<Dataset>(mlp_dataset_load, source_path("tests/fixtures/dataset_v1.h5").c_str());
  EXPECT_EQ(mlp_dataset_rows(data.get()), 150);
  EXPECT_EQ(data->schema.columns[2].categories,
            (std::vector<std::string>{"medium", "narrow", "wide"}));
  EXPECT_EQ(model->network.schema.classes[1], "versicolor");

  const std::array expected{0.00082779, 0.96454520, 0.03462701};  // NumPy's, for a row with a gap
  std::array<double, 3> y{};
  ok(mlp_predict_dataset(model.get(), data.get(), 51, 1, y.data(), 3, nullptr, 1));
  for (int index = 0; index < 3; ++index) EXPECT_NEAR(y[index], expected[index], 1e-6);

  EXPECT_EQ(model->training->state.slots.size(), 2);
  const auto trainer =
      make<Trainer>(mlp_trainer_create, model.get(), options({{"epochs", "21"}}).get());
  ok(mlp_trainer_resume(trainer.get(), data.get(), nullptr));
  EXPECT_EQ(model->training->state.steps, 21 * 8);
  EXPECT_LT(model->training->history.loss.back(), 0.2);
}

TEST_F(Checkpoint, RefusesToSaveWhatItCouldNotLoad) {
  scratch.write("file.h5", "earlier");
  const Model model = sample_model();
  model->training->state.slots["momentum"].set(1, NAN);
  EXPECT_TRUE(fails(mlp_model_save(model.get(), path), MLP_ERROR_DATA, "momentum"));
  model->network.parameters.set(0, INFINITY);
  EXPECT_TRUE(fails(mlp_model_save(model.get(), path), MLP_ERROR_DATA, "infinity"));
  const Model named = sample_model();
  named->network.schema.columns[1].categories.resize(60000);
  named->network.schema.columns[1].categories[0].resize(20000, 'x');
  EXPECT_TRUE(fails(mlp_model_save(named.get(), path), MLP_ERROR_LIMIT, "categories"));
  EXPECT_EQ(read_file(name), "earlier");
}

TEST_F(Checkpoint, NamesWhatElseAPathHolds) {
  const auto load = [&](const std::string& from) {
    return attempt<Model>(mlp_model_load, from.c_str());
  };
  EXPECT_TRUE(fails(load(name), MLP_ERROR_FILE, name + ": cannot open: No such file"));
  EXPECT_TRUE(fails(load(scratch.path("")), MLP_ERROR_FILE, "folder"));
  EXPECT_TRUE(fails(load("/dev/null"), MLP_ERROR_FILE, "device"));
  EXPECT_TRUE(fails(load(""), MLP_ERROR_ARGUMENT, "empty"));
  EXPECT_TRUE(fails(load(scratch.write("empty", "")), MLP_ERROR_FORMAT, "empty"));
  EXPECT_TRUE(
      fails(load(scratch.write("text", "1,2,3,4,5,6\n")), MLP_ERROR_FORMAT, "not an HDF5 file"));
  ok(mlp_dataset_save(SampleRows(2).dataset.get(), path, 0));
  EXPECT_TRUE(fails(load(name), MLP_ERROR_FORMAT, "a libmlp dataset file, not a libmlp model"));
}

TEST_F(Checkpoint, AcceptsSoundEdits) {
  save_edited([](Editor& file) {
    file.array("/layers/2/bias", H5T_IEEE_F64BE, {3}, {1, 2, 3});
    file.texts("/class_names", {"x", "y", "z"});
    file.set("/layers/0", "activation", "tanh");
    file.remove("/settings", "lr");
    file.set("/settings", "from_a_later_release", "1");
    file.remove("/resume");
  });
  const auto model = make<Model>(mlp_model_load, path);
  EXPECT_EQ(model->network.parameters.data<float>()[model->network.graph[3].layer.bias_offset + 2],
            3);
  EXPECT_EQ(model->network.schema.classes[1], "y");
  EXPECT_STREQ(mlp_model_layer_activation(model.get(), 0), "tanh");
  EXPECT_STREQ(mlp_model_option(model.get(), "lr"), "auto");
  EXPECT_TRUE(model->training->state.latest.empty());
}

TEST_F(Checkpoint, RefusesUnsoundArrays) {
  const double nan = std::nan("");
  expect_refused("/layers/2/bias has the shape 2 instead of 3", "/layers/2/bias", {2}, {1, 2});
  expect_refused("/layers/1/weight has the shape 1 x 2", "/layers/1/weight", {1, 2}, {1, 2});
  expect_refused("not a matrix", "/layers/0/weight", {}, {1});
  expect_refused("/layers/2 has a NaN", "/layers/2/bias", {3}, {1, nan, 3});
  expect_refused("/resume/layers/2 has a NaN", "/resume/layers/2/weight", {3, 4},
                 std::vector(12, nan));
  expect_refused("does not fit a float", "/layers/2/bias", {3}, {1, 1e300, 3});
  expect_refused("never written", "/layers/2/weight", {3, 4}, {});
  expect_refused("past the limit", "/layers/0/weight", {1U << 30U, 1U << 29U}, {}, MLP_ERROR_LIMIT);
  expect_refused("/layers is not a group", "/layers", {1}, {1});
  expect_refused("cannot be scaled", "/scaling/input_scale", {5}, {1, 1, 0, 1, 1});
  expect_refused("classifier", "/scaling/output_scale", {3}, {1, 2, 1});
  expect_refused("has a NaN", "/input_range/minimum", {5}, {1, 1, nan, 1, 1});
  expect_refused("learning_rate has the shape 1", "/history/learning_rate", {1}, {1});
  expect_refused("3 cannot fill column 1", "/columns/fill", {3}, {0, 3, 0});
  expect_refused("0.5 cannot fill column 1", "/columns/fill", {3}, {0, 0.5, 0});
  expect_refused("inf cannot fill column 0", "/columns/fill", {3}, {INFINITY, 0, 0});
  expect_refused("category_counts", "/columns/category_counts", {3}, {0, 4, 0});
  expect_refused("category_counts", "/columns/category_counts", {3}, {-1, 3, 0});
  expect_refused("does not fit an integer", "/columns/category_counts", {3}, {0, 3.5, 0});
  expect_refused("not text", "/class_names", {3}, {1, 2, 3});
  expect_refused("momentum/0/bias", "/resume/optimizer/momentum/0/bias", {1}, {1});
}

TEST_F(Checkpoint, RefusesUnsoundStructure) {
  expect_refused("/layers/0: 'swish'", "/layers/0", "activation", "swish");
  expect_refused("output layer only", "/layers/0", "activation", "softmax");
  expect_refused("option dropout", "/settings", "dropout", "1");
  expect_refused("definite task", "/settings", "task", "auto");
  expect_refused("one output", "/settings", "task", "binary");
  expect_refused("'bored'", "/history", "stop_reason", "bored");
  expect_refused("not numbers", "/resume", "steps", "many");
  expect_refused("steps of /resume is -1",
                 [](Editor& file) { file.set("/resume", "steps", H5T_STD_I64LE, {-1}); });
  expect_refused("not from 0 to 2",
                 [](Editor& file) { file.set("/history", "best_epoch", H5T_STD_I8LE, {3}); });
  expect_refused("there is no /layers/1", [](Editor& file) { file.remove("/layers/1"); });
  expect_refused("2 classes instead of 3", [](Editor& file) {
    file.texts("/class_names", {"x", "y"});
  });
  expect_refused("format version 3 is newer",
                 [](Editor& file) { file.set("/", "format_version", H5T_STD_I32LE, {3}); });
  const std::string other = scratch.path("other.h5");
  ok(mlp_model_save(sample_model(2).get(), other.c_str()));
  expect_refused(
      "another file", [&](Editor& file) { file.link("/layers", other, "/layers"); },
      MLP_ERROR_FILE);
}

TEST_F(Checkpoint, AndEveryOtherFileCallRefuseNullPointers) {
  const Model model = sample_model();
  const SampleRows rows(2);
  mlp_file_kind kind{};
  void* bytes = nullptr;
  std::size_t size = 0;
  mlp_model* no_model = nullptr;
  mlp_dataset* no_dataset = nullptr;
  mlp_output* no_output = nullptr;
  mlp_archive* no_archive = nullptr;
  mlp_array* no_array = nullptr;
  const auto refused = [](mlp_status status) {
    return fails(status, MLP_ERROR_ARGUMENT, "null pointer");
  };
  EXPECT_TRUE(refused(mlp_file_identify(nullptr, &kind)));
  EXPECT_TRUE(refused(mlp_file_identify(path, nullptr)));
  EXPECT_TRUE(refused(mlp_file_check_output(nullptr, MLP_KIND_MODEL, 0)));
  EXPECT_TRUE(refused(mlp_output_open(nullptr, 0, &no_output)));
  EXPECT_TRUE(refused(mlp_output_open(path, 0, nullptr)));
  EXPECT_TRUE(refused(mlp_output_write(nullptr, "x", 1)));
  EXPECT_TRUE(refused(mlp_output_commit(nullptr)));
  EXPECT_TRUE(refused(mlp_model_save(nullptr, path)));
  EXPECT_TRUE(refused(mlp_model_save(model.get(), nullptr)));
  EXPECT_TRUE(refused(mlp_model_load(nullptr, &no_model)));
  EXPECT_TRUE(refused(mlp_model_load(path, nullptr)));
  EXPECT_TRUE(refused(mlp_model_save_memory(nullptr, &bytes, &size)));
  EXPECT_TRUE(refused(mlp_model_save_memory(model.get(), nullptr, &size)));
  EXPECT_TRUE(refused(mlp_model_save_memory(model.get(), &bytes, nullptr)));
  EXPECT_TRUE(refused(mlp_model_load_memory(nullptr, 1, &no_model)));
  EXPECT_TRUE(refused(mlp_dataset_save(nullptr, path, 0)));
  EXPECT_TRUE(refused(mlp_dataset_save(rows.dataset.get(), nullptr, 0)));
  EXPECT_TRUE(refused(mlp_dataset_load(nullptr, &no_dataset)));
  EXPECT_TRUE(refused(mlp_dataset_load(path, nullptr)));
  EXPECT_TRUE(refused(mlp_archive_open(nullptr, 0, &no_archive)));
  EXPECT_TRUE(refused(mlp_archive_open_memory(nullptr, 1, &no_archive)));
  EXPECT_TRUE(refused(mlp_archive_read(nullptr, "x", &no_array)));
  EXPECT_TRUE(refused(mlp_archive_read_attribute(nullptr, "/", "x", &no_array)));
  EXPECT_TRUE(refused(mlp_predictions_save(nullptr, rows.dataset.get(), path, 0, 1, nullptr)));
  EXPECT_TRUE(refused(mlp_predictions_save(model.get(), nullptr, path, 0, 1, nullptr)));
  EXPECT_EQ(mlp_archive_arrays(nullptr), -1);
  EXPECT_EQ(mlp_array_rank(nullptr), -1);
  EXPECT_EQ(mlp_array_text(nullptr, 0), nullptr);
  EXPECT_FALSE(std::filesystem::exists(name));
}

}  // namespace
}  // namespace support
