#include <sys/mman.h>
#include <unistd.h>

#include "support/simd.hpp"

#include "support/problem.hpp"

namespace {

using namespace support;

// An array that ends at an unreadable page, so that touching anything past it crashes.
template <class T>
class Guarded {
 public:
  explicit Guarded(const Numbers& values) : size_(values.size()) {
    mprotect(memory_ + kBytes, kBytes, PROT_NONE);
    std::transform(values.begin(), values.end(), data(),
                   [](double value) { return static_cast<T>(value); });
  }
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded() { munmap(memory_, 2 * kBytes); }

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_ + kBytes) - size_; }
  [[nodiscard]] Numbers values() const { return {data(), data() + size_}; }

 private:
  static constexpr std::size_t kBytes = 1U << 16U;
  std::size_t size_;
  char* memory_ = static_cast<char*>(
      mmap(nullptr, 2 * kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

// Rows with two elements of padding, which must be neither read into the result nor written.
Numbers padded(const Numbers& values, std::size_t columns) {
  Numbers result;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i > 0 && i % columns == 0) result.insert(result.end(), {77, 77});
    result.push_back(values[i]);
  }
  return result;
}

template <class In, class Out>
void check_types(mlp_type in, mlp_type out, std::int64_t rows, std::int64_t width) {
  const Model model = make_model(width, width, {{"hidden", "11"}, {"activation", "tanh"}});
  const Numbers offset(width, 100.25), scale(width, 64);
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS})
    ok(mlp_model_set_scaling(model.get(), side, offset.data(), scale.data(), width));
  Numbers x = random_numbers(rows * width, 3);
  for (double& value : x) value = std::round(128 + 20 * value);
  Numbers scaled = x;
  for (double& value : scaled) value = (value - 100.25) / 64;
  Numbers expected = Reference(model.get()).predict(scaled);
  for (double& value : expected) value = value * 64 + 100.25;

  const Guarded<In> inputs(padded(x, width));
  const Guarded<Out> outputs(padded(Numbers(expected.size()), width));
  ok(mlp_predict_ex(model.get(), rows, in, inputs.data(), width, width + 2, out, outputs.data(),
                    width, width + 2, 0));
  EXPECT_LT(relative_error(outputs.values(), padded(expected, width)), 1e-6)
      << rows << " rows of " << width;
}

TEST(Prediction, TakesEveryTypeAndStrideAndStaysInsideTheArrays) {
  for_each_simd_target([] {
    for (const std::int64_t width : {1, 3, 4, 7, 8, 9, 16, 17, 35}) {
      for (const std::int64_t rows : {1, 9}) {
        check_types<std::uint8_t, float>(MLP_UINT8, MLP_FLOAT32, rows, width);
        check_types<float, double>(MLP_FLOAT32, MLP_FLOAT64, rows, width);
        check_types<double, float>(MLP_FLOAT64, MLP_FLOAT32, rows, width);
      }
    }
  });
}

TEST(Prediction, DoesNotDependOnTheThreadCount) {
  const Model model = make_model(90, 7, {{"hidden", "200"}, {"task", "multiclass"}});
  const Numbers x = random_numbers(1500 * 90, 1, 0.7);
  const Numbers expected = predict(model, x);
  for (const int threads : {1, 2, 3, 16}) {
    Numbers y(expected.size());
    ok(mlp_predict_ex(model.get(), 1500, MLP_FLOAT64, x.data(), 90, 90, MLP_FLOAT64, y.data(), 7, 7,
                      threads));
    EXPECT_EQ(y, expected);
  }
}

TEST(Prediction, ARowWithNanOrInfinityComesOutAsNanAndSparesTheOthers) {
  for (const char* activation : {"relu", "tanh", "sigmoid", "elu", "gelu", "softplus"}) {
    const Model model = make_model(
        70, 3, {{"hidden", "128,5"}, {"activation", activation}, {"task", "multiclass"}});
    for_each_simd_target([&] {
      for (const float bad : {NAN, INFINITY, -INFINITY}) {
        for (const std::int64_t rows : {2, 20}) {
          auto x = converted<float>(random_numbers(rows * 70, 1, 0.9));
          x.back() = bad;
          std::vector<float> y(rows * 3), jacobian(rows * 3 * 70);
          std::vector<std::int32_t> classes(rows);
          const auto nans = [](const auto& values) {
            return std::count_if(values.begin(), values.end(),
                                 [](float v) { return std::isnan(v); });
          };
          EXPECT_TRUE(fails(mlp_predict(model.get(), rows, x.data(), 70, y.data(), 3), MLP_NAN_ROWS,
                            "1 of"));
          EXPECT_TRUE(nans(y) == 3 && std::isnan(y.back())) << activation;
          EXPECT_EQ(mlp_predict_classes(model.get(), rows, x.data(), 70, classes.data()),
                    MLP_NAN_ROWS);
          EXPECT_TRUE(classes.back() == -1 && classes.front() >= 0);
          EXPECT_EQ(mlp_jacobian(model.get(), rows, x.data(), 70, nullptr, 3, jacobian.data()),
                    MLP_NAN_ROWS);
          EXPECT_EQ(nans(jacobian), 3 * 70);
        }
      }
    });
  }
}

TEST(Derivatives, MatchFiniteDifferencesInTheUsersUnits) {
  constexpr std::int64_t kInputs = 5, kOutputs = 3;
  const Numbers offset{1e6, -2, 0, 4, 5}, scale{1e-3, 2, 30, 1, 5};
  for (const std::string task : {"regression", "multiclass", "multilabel"}) {
    const Model model = make_model(
        kInputs, kOutputs, {{"hidden", "140,20"}, {"activation", "silu,tanh"}, {"task", task}});
    ok(mlp_model_set_scaling(model.get(), MLP_INPUTS, offset.data(), scale.data(), kInputs));
    if (task == "regression")
      ok(mlp_model_set_scaling(model.get(), MLP_OUTPUTS, offset.data(), scale.data(), kOutputs));
    const Reference reference(model.get());
    for (const std::int64_t rows : {1, 150}) {
      const Numbers scaled = random_numbers(rows * kInputs, 1),
                    v = random_numbers(rows * kOutputs, 2);
      Numbers x = scaled, expected(rows * kOutputs * kInputs), expected_product(x.size());
      for (std::int64_t at = 0; at < rows * kInputs; ++at) {
        const std::int64_t row = at / kInputs, input = at % kInputs;
        x[at] = scaled[at] * scale[input] + offset[input];
        Numbers above(&scaled[row * kInputs], &scaled[row * kInputs] + kInputs), below = above;
        above[input] += 1e-6;
        below[input] -= 1e-6;
        above = reference.predict(above);
        below = reference.predict(below);
        for (std::int64_t output = 0; output < kOutputs; ++output) {
          const double slope = (above[output] - below[output]) / 2e-6 *
                               (task == "regression" ? scale[output] : 1) / scale[input];
          expected[(row * kOutputs + output) * kInputs + input] = slope;
          expected_product[at] += v[row * kOutputs + output] * slope;
        }
      }
      // Back in the network's units, every input weighs alike in the comparison.
      const auto unscaled = [&](Numbers values) {
        for (std::size_t i = 0; i < values.size(); ++i) values[i] *= scale[i % kInputs];
        return values;
      };
      for_each_simd_target([&] {
        Numbers y(v.size()), jacobian(expected.size()), product(x.size());
        ok(mlp_jacobian_f64(model.get(), rows, x.data(), kInputs, y.data(), kOutputs,
                            jacobian.data()));
        ok(mlp_vjp_f64(model.get(), rows, x.data(), kInputs, v.data(), nullptr, kOutputs,
                       product.data()));
        EXPECT_LT(relative_error(y, predict(model, x)), 1e-6);
        EXPECT_LT(relative_error(unscaled(jacobian), unscaled(expected)), 1e-5) << task;
        EXPECT_LT(relative_error(unscaled(product), unscaled(expected_product)), 1e-5) << task;
      });
    }
  }
}

// Its outputs are its inputs.
Model mirror(const Settings& settings) {
  Model model = make_model(2, 2, settings | Settings{{"hidden", "none"}});
  set_parameters(model, {1, 0, 0, 1, 0, 0});
  return model;
}

TEST(Metrics, OfAClassifierMatchAHandCount) {
  Problem problem(6, 2, 2);
  problem.x = {1, 0, 1, 0, 0, 1, 0, 1, 0, 1, NAN, 0};
  problem.labels = {0, 0, 0, 0, 1, 1};
  const Model model = mirror({{"task", "multiclass"}});
  mlp_metrics* handle = nullptr;
  EXPECT_EQ(mlp_evaluate(model.get(), problem.classification().get(), 0, &handle), MLP_NAN_ROWS);
  const Metrics metrics(handle);
  std::vector<std::int64_t> counts(4);
  ok(mlp_metrics_confusion(handle, counts.data(), 2));
  EXPECT_EQ(counts, (std::vector<std::int64_t>{2, 2, 0, 1}));
  for (const auto& [name, index, expected] : {std::tuple{"rows", -1, 5.0},
                                              {"skipped_rows", -1, 1},
                                              {"accuracy", -1, 0.6},
                                              {"precision", 1, 1.0 / 3},
                                              {"recall", 0, 0.5},
                                              {"f1", 1, 0.5},
                                              {"recall", -1, 0.75},
                                              {"support", 0, 4},
                                              {"loss", -1, std::log1p(std::exp(-1)) + 0.4}}) {
    double value = 0;
    ok(mlp_metrics_get(handle, name, index, &value));
    EXPECT_NEAR(value, expected, 1e-6) << name;
  }
}

TEST(Metrics, OfARegressionMatchAHandCount) {
  Problem problem(2, 2, 2);
  problem.x = {1, 0, 3, 10};
  problem.y = {0, 0, 6, 10};
  const Model model = mirror({});
  EXPECT_DOUBLE_EQ(metric(model, problem.regression(), "rmse", 0), std::sqrt(5));
  EXPECT_DOUBLE_EQ(metric(model, problem.regression(), "mae"), 1);
  EXPECT_DOUBLE_EQ(metric(model, problem.regression(), "r2", 0), 1 - 10.0 / 18);
  EXPECT_DOUBLE_EQ(metric(model, problem.regression(), "loss"), 2.5);
}

struct NamedColumn {
  const char* name;
  std::vector<const char*> categories = {};
  int has_gaps = 0;
};

Dataset named(const Problem& problem, const std::vector<NamedColumn>& columns,
              const std::vector<const char*>& classes) {
  const auto schema = make<Schema>(mlp_schema_create);
  for (const NamedColumn& column : columns) {
    ok(mlp_schema_add_column(schema.get(), column.name, column.categories.data(),
                             std::ssize(column.categories), column.has_gaps));
  }
  for (const char* name : classes) ok(mlp_schema_add_class(schema.get(), name));
  Dataset dataset = problem.classification();
  ok(mlp_dataset_set_schema(dataset.get(), schema.get()));
  return dataset;
}

TEST(Schemas, ColumnsCategoriesAndClassesAreMatchedByName) {
  Problem seen(4, 2, 2);
  seen.x = {1, 0, 3, 1, NAN, 1, 8, 2};
  seen.labels = {0, 1, 1, 0};
  const Model model = train(
      named(seen, {{"mass", {}, 1}, {"colour", {"red", "green", "blue"}}}, {"no", "yes"}), {});
  Numbers encoded(8);
  ok(mlp_model_encode(model.get(), 2, Numbers{NAN, 2, 3, 1}.data(), 2, encoded.data(), 4));
  EXPECT_EQ(encoded, (Numbers{4, 0, 0, 1, 3, 0, 1, 0}));

  Problem other(4, 3, 2);
  other.x = {1, 9, NAN, 2, 9, 3, 0, 9, 3, NAN, 9, 3};
  other.labels = {1, 0, 0, 0};
  const Dataset data =
      named(other, {{" COLOUR", {"pink", "Blue", "green"}}, {"extra"}, {"mass"}}, {"yes", "no"});
  Numbers y(8);
  EXPECT_TRUE(fails(mlp_predict_dataset(model.get(), data.get(), 0, 4, y.data(), 2, nullptr, 0),
                    MLP_NAN_ROWS, "2 of 4"));
  EXPECT_LT(relative_error({y.begin(), y.begin() + 4}, predict(model, encoded)), 1e-6);
  EXPECT_TRUE(std::isnan(y[4]) && std::isnan(y[6]));

  other.rows = 2;
  EXPECT_NEAR(metric(model,
                     named(other, {{"colour", {"pink", "blue", "green"}}, {"extra"}, {"mass"}},
                           {"yes", "no"}),
                     "loss"),
              -std::log(y[0] * y[3]) / 2, 1e-5);
  mlp_metrics* metrics = nullptr;
  EXPECT_TRUE(fails(
      mlp_evaluate(model.get(),
                   named(other, {{"colour", {"red"}}, {"extra"}, {"size"}}, {"yes", "no"}).get(), 0,
                   &metrics),
      MLP_ERROR_DATA, "no column 'mass'"));
  EXPECT_TRUE(fails(
      mlp_evaluate(model.get(),
                   named(other, {{"colour", {"red"}}, {"extra"}, {"mass"}}, {"yes", "maybe"}).get(),
                   0, &metrics),
      MLP_ERROR_DATA, "'maybe'"));
}

}  // namespace
