// libmlp inside a host that has threads and process-wide state of its own. CMakeLists.txt runs
// these tests under each OpenBLAS build and several OpenMP settings.
#include <hdf5.h>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <functional>
#include <future>
#include <thread>

#include "hpc/short_run.hpp"
#include "support/scratch.hpp"

extern "C" int openblas_get_num_threads();

namespace {

using namespace support;

constexpr int kHostThreads = 16;

const Problem& problem() {
  static const Problem shared(kRows, kInputs, kOutputs);
  return shared;
}

Settings unscaled(const std::string& engine, int threads) {
  return short_run({{"engine", engine},
                    {"threads", std::to_string(threads)},
                    {"scale", "none"},
                    {"target_scale", "none"}});
}

// Trains, goes through a file, and predicts.
Numbers whole_job(const std::string& engine, int threads) {
  const Scratch scratch;
  const std::string path = scratch.path("model.h5");
  ok(mlp_model_save(train(problem().regression(), unscaled(engine, threads)).get(), path.c_str()));
  return predict(make<Model>(mlp_model_load, path.c_str()), problem().x);
}

Numbers reference_job() {
  const Model start = make_model(kInputs, kOutputs, short_run());
  const double rate = std::stod(mlp_model_option(start.get(), "lr"));
  Reference network(start.get());
  for (int step = 0; step < 2 * kRows / kBatch; ++step) {
    const auto batch = [&](const Numbers& all, int width) {
      const auto first = all.begin() + step * kBatch % kRows * width;
      return Numbers(first, first + kBatch * width);
    };
    Numbers gradient;
    network.loss(batch(problem().x, kInputs), batch(problem().y, kOutputs), &gradient);
    for (std::size_t at = 0; at < gradient.size(); ++at)
      network.parameters[at] -= rate * gradient[at];
  }
  return network.predict(problem().x);
}

using Work = std::function<Numbers()>;

std::vector<Numbers> on_pthreads(const Work& work) {
  std::vector<std::future<Numbers>> running(kHostThreads);
  for (auto& thread : running) thread = std::async(std::launch::async, work);
  std::vector<Numbers> results;
  results.reserve(running.size());
  for (auto& thread : running) results.push_back(thread.get());
  return results;
}

std::vector<Numbers> in_openmp_region(const Work& work) {
  std::vector<Numbers> results(4);
#pragma omp parallel for num_threads(4)
  for (Numbers& result : results) result = work();
  return results;
}

class Host : public testing::TestWithParam<std::string> {
 protected:
  static void expect_everywhere(const Work& work, const Numbers& expected) {
    for (const Numbers& result : on_pthreads(work)) EXPECT_EQ(relative_error(result, expected), 0);
    for (const Numbers& result : in_openmp_region(work))
      EXPECT_EQ(relative_error(result, expected), 0);
  }
};
INSTANTIATE_TEST_SUITE_P(Engine, Host, testing::Values("auto", "blas"),
                         [](const auto& engine) { return engine.param; });

TEST(Environment, HasTheOpenBlasBuildThatWasAskedFor) {
  const char* const wanted = std::getenv("EXPECTED_BLAS_THREADING");
  if (wanted == nullptr) GTEST_SKIP();
  EXPECT_STREQ(mlp_system_info("blas_threading"), wanted);
}

TEST_P(Host, AnyThreadCountMatchesTheReference) {
  static const Numbers expected = reference_job();
  for (const int threads : {0, 1, 2, 5}) {
    EXPECT_LT(relative_error(whole_job(GetParam(), threads), expected), kRounding) << threads;
  }
}

TEST_P(Host, SeparateModelsTrainAtOnce) {
  const Work work = [] { return whole_job(GetParam(), 2); };
  expect_everywhere(work, work());
}

TEST_P(Host, ThreadsShareOneModel) {
  const Model model = train(problem().regression(), unscaled(GetParam(), 1));
  const Work work = [&] {
    const Numbers& x = problem().x;
    Numbers results = predict(model, x);
    constexpr int kFew = 40;
    Numbers jacobians(kFew * kOutputs * kInputs);
    ok(mlp_jacobian_f64(model.get(), kFew, x.data(), kInputs, nullptr, kOutputs, jacobians.data()));
    for (int row = 0; row < kFew; ++row) {
      ok(mlp_predict_f64(model.get(), 1, &x[row * kInputs], kInputs, &results[row * kOutputs],
                         kOutputs));
    }
    results.insert(results.end(), jacobians.begin(), jacobians.end());
    return results;
  };
  // The threads come first, to meet whatever the model sets up at its first use.
  const Numbers first = on_pthreads(work).back();
  EXPECT_EQ(relative_error(work(), first), 0);
  expect_everywhere(work, first);
}

TEST_P(Host, ForkedChildRepeatsItsParent) {
  const Numbers expected = whole_job(GetParam(), 2);
  const pid_t child = fork();
  ASSERT_NE(child, -1);
  if (child == 0) {
    alarm(60);
    _exit(relative_error(whole_job(GetParam(), 2), expected) == 0 ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST(Fork, AChildLoadsAModelWhileAnotherThreadDoes) {
  const Scratch scratch;
  const std::string path = scratch.path("model.h5");
  ok(mlp_model_save(make_model(kInputs, kOutputs, short_run()).get(), path.c_str()));
  const std::jthread loader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) make<Model>(mlp_model_load, path.c_str());
  });
  for (int trial = 0; trial < 20; ++trial) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      mlp_model* model = nullptr;
      _exit(mlp_model_load(path.c_str(), &model));
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0);
  }
}

herr_t count_hdf5_error(hid_t /*stack*/, void* count) { return ++*static_cast<int*>(count); }

// Whether this thread still computes with denormal numbers, and how it rounds.
std::string floating_point_mode() {
  volatile float tiny = std::numeric_limits<float>::min();
  tiny = tiny / 4;
  return (tiny * 4 > 0 ? "denormals " : "flushes ") + std::to_string(std::fegetround());
}

std::map<std::string, std::string> process_state() {
  std::map<std::string, std::string> state{
      {"OpenMP threads", std::to_string(omp_get_max_threads())},
      {"OpenMP dynamic", std::to_string(omp_get_dynamic())},
      {"OpenMP levels", std::to_string(omp_get_max_active_levels())},
      {"OpenBLAS threads", std::to_string(openblas_get_num_threads())},
      {"locale", std::setlocale(LC_ALL, nullptr)}};
  std::array<std::string, 2> modes;
#pragma omp parallel for num_threads(2)
  for (std::string& mode : modes) mode = floating_point_mode();
  state["floating point"] = modes[0] + ", " + modes[1];
  for (int number = 1; number < SIGRTMIN; ++number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    state["signal " + std::to_string(number)] =
        testing::PrintToString(reinterpret_cast<const void*>(action.sa_handler));
  }
  H5E_auto2_t handler = nullptr;
  void* data = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &handler, &data);
  state["HDF5"] = testing::PrintToString(std::pair(reinterpret_cast<const void*>(handler), data));
  return state;
}

TEST_P(Host, StateIsAsTheHostLeftIt) {
  static int hdf5_errors = 0;
  H5Eset_auto2(H5E_DEFAULT, count_hdf5_error, &hdf5_errors);
  ASSERT_NE(std::setlocale(LC_ALL, "C.UTF-8"), nullptr);
  omp_set_num_threads(3);
  const auto before = process_state();
  ASSERT_EQ(before.at("floating point"), "denormals 0, denormals 0");

  whole_job(GetParam(), 2);
  const Scratch scratch;
  mlp_model* model = nullptr;
  const std::string damaged = scratch.write("damaged.h5", "\x89HDF\r\n\x1a\n and no more");
  EXPECT_EQ(mlp_model_load(damaged.c_str(), &model), MLP_ERROR_FORMAT);
  EXPECT_EQ(
      mlp_train(problem().regression().get(), options(short_run({{"lr", "1e9"}})).get(), &model),
      MLP_ERROR_DIVERGED);

  EXPECT_EQ(process_state(), before);
  EXPECT_EQ(hdf5_errors, 0);
}

}  // namespace
