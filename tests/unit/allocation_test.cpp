// The steps of a run, and warm predictions, take no memory.
#include <atomic>

#include "support/graphs.hpp"
#include "support/problem.hpp"

namespace {

std::atomic<std::int64_t> allocations{0};

}  // namespace

// All of libmlp's memory comes through these two, which the sanitizers need for themselves.
#ifndef __SANITIZE_ADDRESS__
extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++allocations;
  void* memory = nullptr;
  return posix_memalign(&memory, alignment, size) == 0 ? memory : nullptr;
}

void* operator new(std::size_t size) {
  ++allocations;
  void* const memory = std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

namespace {

using namespace support;

template <class Work>
std::int64_t allocations_in(const Work& work) {
  const std::int64_t before = allocations;
  work();
  return allocations - before;
}

TEST(Allocation, DoesNotGrowWithTheNumberOfSteps) {
  for (const char* threads : {"1", "2"}) {
    const auto count = [&](std::int64_t rows) {
      const Problem problem(rows, 50, 4);
      const Dataset data = problem.classification();
      const Settings settings{{"hidden", "200,30"},   {"batch", "64"},       {"epochs", "2"},
                              {"validation", "0"},    {"dropout", "0.1"},    {"threads", threads},
                              {"activation", "relu"}, {"optimizer", "adam"}, {"lr", "0.001"}};
      return allocations_in([&] { train(data, settings); });
    };
    EXPECT_GT(count(64), 0);
    EXPECT_EQ(count(6400), count(128));
  }
}

TEST(Allocation, NoneInWarmStepsAndPredictions) {
  const Problem problem(300, 50, 4);
  const Dataset data = problem.regression();
  const Model model = make_model(50, 4, {{"hidden", "200,30"}});
  const Trainer trainer = make_trainer(model);
  Numbers y(problem.y.size());
  const auto work = [&] {
    ok(mlp_trainer_step(trainer.get(), data.get(), nullptr));
    ok(mlp_predict_f64(model.get(), 300, problem.x.data(), 50, y.data(), 4));
  };
  work();
  EXPECT_EQ(allocations_in(work), 0);
}

TEST(Allocation, NoneInWarmHessians) {
  const Model model = model_of(kEveryNode, "123", "10");
  const Probe probe = random_probe(model.get(), 300, 1);
  Numbers y(300 * 2), jacobian(300 * 6), hessian(300 * 18);
  const auto work = [&] {
    for (const std::int64_t rows : {1, 300})
      ok(mlp_hessian_f64(model.get(), rows, probe.x.data(), 3, y.data(), 2, jacobian.data(),
                         hessian.data()));
  };
  for (const char* precision : {"float64", "float32"}) {
    ok(mlp_model_set_precision(model.get(), precision));
    work();
    EXPECT_EQ(allocations_in(work), 0) << precision;
  }
}

}  // namespace
#endif
