// Exported C and Fortran, and mlp_predict, beside fixed-size Eigen on the same small networks.
// It compiles the exported source with $CC (default cc) and $FC (default gfortran).
#include <dlfcn.h>
#include <fmt/format.h>
#include <mlp/exchange.h>
#include <omp.h>

#include <Eigen/Core>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "client/synthetic.hpp"

namespace {

using namespace mlp::client;
namespace fs = std::filesystem;
using Predict = void (*)(std::size_t rows, const float* x, float* y);

constexpr int kBatch = 256;

template <bool kSigmoid, int kInputs, int... kRest>
struct EigenNetwork {
  void load(const mlp_model* /*model*/, int /*layer*/) {}
  void run(const auto& x, float* y) const { Eigen::Vector<float, kInputs>::Map(y) = x; }
};

template <bool kSigmoid, int kInputs, int kUnits, int... kRest>
struct EigenNetwork<kSigmoid, kInputs, kUnits, kRest...> {
  Eigen::Matrix<float, kUnits, kInputs> weight;
  Eigen::Vector<float, kUnits> bias;
  EigenNetwork<kSigmoid, kUnits, kRest...> rest;

  void load(const mlp_model* model, int layer) {
    Eigen::Matrix<float, kInputs, kUnits> by_rows;
    check(mlp_model_get_layer(model, layer, by_rows.data(), bias.data(), kUnits, kInputs));
    weight = by_rows.transpose();
    rest.load(model, layer + 1);
  }
  [[gnu::always_inline]] void run(const auto& x, float* y) const {
    Eigen::Vector<float, kUnits> z = weight.lazyProduct(x) + bias;
    if constexpr (kSigmoid) {
      z = z.array().logistic();
    } else if constexpr (sizeof...(kRest) > 0) {
      z = z.array().tanh();
    }
    rest.run(z, y);
  }
};

constexpr const char* kFortranWrapper =
    R"(subroutine predict(rows, x, y) bind(c, name='net_predict')
  use iso_c_binding
  use net
  integer(c_size_t), value :: rows
  real(c_float) :: x(*), y(*)
  call net_predict(int(rows), x, y)
end subroutine
)";

Predict compiled(const mlp_model* model, bool fortran) {
  std::string folder = fs::temp_directory_path() / "mlp-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("no temporary folder");
  const std::string file = folder + (fortran ? "/net.f90" : "/net.c");
  check(mlp_export(model, file.c_str(), 0));
  if (fortran) std::ofstream(file, std::ios::app) << kFortranWrapper;
  const std::string command = fmt::format(
      "cd '{}' && {} -O3 -march=native -shared -fPIC -fno-semantic-interposition net.* -o net.so",
      folder, fortran ? "${FC:-gfortran}" : "${CC:-cc}");
  void* library =
      std::system(command.c_str()) == 0 ? dlopen((folder + "/net.so").c_str(), RTLD_NOW) : nullptr;
  fs::remove_all(folder);
  if (library == nullptr) throw std::runtime_error("failed: " + command);
  return reinterpret_cast<Predict>(dlsym(library, "net_predict"));
}

// The best time for a row, in calls of `rows` rows.
double nanoseconds(Predict function, int rows, const SyntheticRows& data, std::vector<float>& y) {
  const Predict volatile predict = function;  // so that no contestant is inlined
  constexpr int kRepeats = 8;
  const std::size_t inputs = data.x.size() / kBatch;
  const std::size_t outputs = y.size() / kBatch;
  std::chrono::duration<double, std::nano> best = std::chrono::seconds(1);
  for (int trial = 0; trial < 100; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      for (int row = 0; row < kBatch; row += rows)
        predict(rows, &data.x[row * inputs], &y[row * outputs]);
    }
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count() / (kRepeats * kBatch);
}

template <bool kSigmoid, int kInputs, int... kRest>
void compare() {
  constexpr std::array<std::int64_t, 1 + sizeof...(kRest)> kWidths{kInputs, kRest...};
  constexpr std::int64_t kOutputs = kWidths.back();
  static const Model model =
      make<Model>(mlp_model_create, kInputs, kOutputs,
                  options({{"hidden", hidden_option(kWidths)},
                           {"activation", kSigmoid ? "sigmoid" : "tanh"},
                           {"output_activation", kSigmoid ? "sigmoid" : "identity"}})
                      .get());
  // A new model's biases are zero, which a compiler would treat as a case of its own.
  std::vector<float> parameters(mlp_model_parameters(model.get()));
  for (float phase = 0; float& value : parameters) value = 0.2F * std::sin(++phase);
  check(mlp_model_set_parameters(model.get(), parameters.data(), std::ssize(parameters)));
  static EigenNetwork<kSigmoid, kInputs, kRest...> eigen;
  eigen.load(model.get(), 0);
  const std::vector<std::pair<const char*, Predict>> contestants{
      {"Eigen",
       [](std::size_t rows, const float* x, float* y) {
         for (std::size_t row = 0; row < rows; ++row) {
           eigen.run(Eigen::Vector<float, kInputs>::Map(x + row * kInputs), y + row * kOutputs);
         }
       }},
      {"mlp_predict",
       [](std::size_t rows, const float* x, float* y) {
         check(mlp_predict(model.get(), static_cast<std::int64_t>(rows), x, kInputs, y, kOutputs));
       }},
      {"exported C", compiled(model.get(), false)},
      {"exported Fortran", compiled(model.get(), true)}};

  const SyntheticRows data(kBatch, kInputs, kOutputs, false);
  std::vector<float> y(kBatch * kOutputs);
  std::vector<float> expected(y.size());
  contestants[0].second(kBatch, data.x.data(), expected.data());
  for (const int rows : {1, kBatch}) {
    fmt::print("{:14} {:4} ", fmt::to_string(fmt::join(kWidths, "-")), rows);
    double peer = 0;
    for (const auto& [name, predict] : contestants) {
      const double time = nanoseconds(predict, rows, data, y);
      if (peer == 0) peer = time;
      if (!std::ranges::equal(y, expected,
                              [](float a, float b) { return std::abs(a - b) < 1e-5; })) {
        throw std::runtime_error(std::string(name) + " disagrees with Eigen");
      }
      fmt::print("  {} {:6.1f} ({:.2f}x)", name, time, peer / time);
    }
    fmt::print("\n");
  }
}

}  // namespace

int main() try {
  omp_set_num_threads(1);
  fmt::print("Network, rows in a call, and nanoseconds for a row on {} thread\n",
             mlp_system_info("threads"));
  compare<false, 16, 64, 64, 64, 4>();
  compare<true, 4, 10, 3>();
  compare<false, 2, 16, 16, 1>();
  compare<false, 3, 8, 8, 2>();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
