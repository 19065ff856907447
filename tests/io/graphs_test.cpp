// Graphs, ensembles, transforms, float64 and derivatives in files.
#include <cstring>

#include "io/editor.hpp"
#include "support/results.hpp"
#include "support/scratch.hpp"

namespace {

using namespace support;

class GraphFiles : public testing::Test, protected Scratch {
 protected:
  [[nodiscard]] Model reloaded(const Model& model) const {
    ok(mlp_model_save(model.get(), file.c_str()));
    return make<Model>(mlp_model_load, file.c_str());
  }
  [[nodiscard]] bool has(const char* object, const char* attribute = nullptr) const {
    const Editor editor(file);
    if (attribute == nullptr) return H5Lexists(editor.file(), object, H5P_DEFAULT) > 0;
    return H5Aexists_by_name(editor.file(), object, attribute, H5P_DEFAULT) > 0;
  }
  // From a file, and within `budget` bytes.
  [[nodiscard]] Dataset stored(const Dataset& data, std::int64_t budget) const {
    ok(mlp_dataset_save(data.get(), path("rows.h5").c_str(), 0));
    return make<Dataset>(mlp_dataset_open, path("rows.h5").c_str(), budget, 0, 1);
  }

  const std::string file = path("model.h5");
  const Model every_node = model_of(kEveryNode, "123", "10");
  const Probe probe = random_probe(every_node.get(), 50, 1);
};

TEST_F(GraphFiles, RandomGraphsComeBackBitForBit) {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    const RandomModel random(seed);
    const Probe rows = random_probe(random.model.get(), 2, seed);
    for_each_precision(random.model, [&](double /*tolerance*/) {
      EXPECT_EQ(row_results(reloaded(random.model).get(), rows),
                row_results(random.model.get(), rows))
          << random.nodes;
    });
  }
  EXPECT_EQ(parameters_of(reloaded(every_node).get()), parameters_of(every_node.get()));
}

TEST_F(GraphFiles, AReaderOfChainsFailsOnWhatItWouldGetWrong) {
  (void)reloaded(model_of("dense 0 4 tanh; dense 1 1 identity", "00", "0"));
  EXPECT_TRUE(has("layers/0", "activation") && has("scaling/input_offset") &&
              has("scaling/output_scale") && !has("graph"));
  (void)reloaded(model_of("dense 0 2 tanh; add 0 1 1; dense 2 1 identity", "00", "0"));
  EXPECT_TRUE(has("layers/0/weight") && !has("layers/0", "activation"));
  (void)reloaded(model_of("dense 0 1 identity", "01", "0"));
  EXPECT_FALSE(has("scaling/input_offset") || has("scaling/input_scale"));
  (void)reloaded(model_of("dense 0 1 identity", "00", "2"));
  EXPECT_FALSE(has("scaling/output_offset") || has("scaling/output_scale"));
}

TEST_F(GraphFiles, ADamagedGraphIsRefusedByName) {
  const auto load_after = [&](const auto& edit) {
    (void)reloaded(every_node);
    {
      Editor editor(file);
      edit(editor);
    }
    mlp_model* model = nullptr;
    const mlp_status status = mlp_model_load(file.c_str(), &model);
    mlp_model_free(model);
    return status;
  };
  const auto with_sources = [&](const Numbers& sources) {
    return load_after(
        [&](Editor& to) { to.array("graph/4/sources", H5T_STD_I64LE, {sources.size()}, sources); });
  };
  EXPECT_TRUE(fails(with_sources({1, 6}), MLP_ERROR_FORMAT, "no cycles"));
  EXPECT_TRUE(fails(with_sources({0, 3}), MLP_ERROR_FORMAT, "wide"));
  EXPECT_TRUE(fails(with_sources({3}), MLP_ERROR_FORMAT, "1 sources"));
  EXPECT_TRUE(fails(load_after([](Editor& to) { to.set("graph/4", "kind", "conv"); }),
                    MLP_ERROR_FORMAT, "conv"));
  EXPECT_TRUE(fails(load_after([](Editor& to) {
                      to.texts("scaling/output_transforms", {"log", "logit"});
                    }),
                    MLP_ERROR_FORMAT, "logit"));
}

TEST_F(GraphFiles, DerivativesAreStoredAndStreamedWithTheirRows) {
  const Probe many = probe.cycled(0, 5000);
  const Dataset data = many.dataset(every_node.get());
  const Trainer trainer = make_trainer(every_node, kProbeSettings);
  for (const std::int64_t budget : {0, 100'000}) {
    const Dataset opened = stored(data, budget);
    Numbers read(6 * 4990);
    ok(mlp_dataset_read_derivatives(opened.get(), 10, 4990, read.data()));
    EXPECT_EQ(std::memcmp(read.data(), &many.derivatives[60], read.size() * sizeof(double)), 0);
    EXPECT_NEAR(metric(every_node, opened, "derivative_rmse"),
                metric(every_node, data, "derivative_rmse"), 1e-12);
  }
  // With all rows in each step, their order does not matter.
  const Settings whole = fixed_run({{"optimizer", "lbfgs"}, {"precision", "float64"}});
  EXPECT_LT(relative_error(parameters_of(train(stored(data, 100'000), whole).get()),
                           parameters_of(train(data, whole).get())),
            1e-9);

  Editor(path("rows.h5")).array("derivatives", H5T_IEEE_F64LE, {5000, 3, 2}, many.derivatives);
  mlp_dataset* wrong = nullptr;
  EXPECT_TRUE(fails(mlp_dataset_load(path("rows.h5").c_str(), &wrong), MLP_ERROR_FORMAT, "shape"));
}

TEST_F(GraphFiles, RunsResumeBitForBit) {
  // Enough steps for SOAP to renew its bases on both sides of the break.
  const Probe many = probe.cycled(0, 2000);
  const Dataset in_memory = many.dataset(every_node.get());
  const Dataset streamed = stored(in_memory, 100'000);
  for (const Settings& shape :
       {Settings{{"residual", "1"}, {"layer_norm", "true"}, {"threads", "2"}},
        Settings{{"members", "3"}, {"validation", "0.2"}},
        Settings{
            {"scale", "log,1=asinh"}, {"target_scale", "power:0.5"}, {"precision", "float64"}}}) {
    for (const char* optimizer : {"adamw", "soap"}) {
      for (const Dataset* data : {&in_memory, &streamed}) {
        SCOPED_TRACE(shape.begin()->first + optimizer + (data == &streamed ? ", streamed" : ""));
        const Settings settings = fixed_run(shape) | Settings{{"optimizer", optimizer}};
        const Model whole = train(*data, settings | Settings{{"epochs", "3"}});
        const Model resumed = reloaded(train(*data, settings | Settings{{"epochs", "1"}}));
        ok(mlp_trainer_resume(make_trainer(resumed, {{"epochs", "3"}}).get(), data->get(),
                              nullptr));
        EXPECT_EQ(parameters_of(resumed.get()), parameters_of(whole.get()));
        EXPECT_EQ(history(resumed), history(whole));
        EXPECT_EQ(row_results(reloaded(resumed).get(), probe), row_results(whole.get(), probe));
        EXPECT_EQ(mlp_model_members(resumed.get()), mlp_model_members(whole.get()));
      }
    }
  }
}

}  // namespace
