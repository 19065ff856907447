// Compiles exported source, runs it, and holds it against libmlp.
#include <dlfcn.h>
#include <mlp/exchange.h>

#include "cli/tool.hpp"
#include "models.hpp"

namespace mlp::exchange {
namespace {

using testing::HasSubstr;

// The module behind C's signatures.
constexpr const char* kFortranWrappers = R"(
subroutine predict(rows, x, y) bind(c, name='net_predict')
  use iso_c_binding
  use net
  integer(c_size_t), value :: rows
  real(c_{0}) :: x(*), y(*)
  call net_predict(int(rows), x, y)
end subroutine
subroutine derive(rows, x, y, jacobian) bind(c, name='net_jacobian')
  use iso_c_binding
  use net
  integer(c_size_t), value :: rows
  real(c_{0}) :: x(*), y(*), jacobian(*)
  call net_jacobian(int(rows), x, y, jacobian)
end subroutine
integer(c_int) function check() bind(c, name='net_check')
  use iso_c_binding
  use net
  check = net_check()
end function
)";

struct Compiler {
  std::string command;  // starts with a space if this machine has none
  std::string file;
};

const std::string kWarnings = " -Wall -Wextra -Wpedantic -Werror";
const std::string kCWarnings = kWarnings + " -Wshadow -Wconversion -Wdouble-promotion";
const std::array kCompilers{
    Compiler{MLP_C_COMPILER " -std=c99 -O2" + kCWarnings, "net.c"},
    Compiler{MLP_CLANG " -x c++ -O1" + kCWarnings, "net.c"},
    Compiler{MLP_FORTRAN_COMPILER " -std=f2008 -O1 -fcheck=bounds" + kWarnings, "net.f90"}};

class Source : public support::Tool, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    if (compiler_.command.starts_with(' ')) GTEST_SKIP() << "this compiler is not installed";
  }

  void load(const mlp_model* model, int flags = 0, const std::string& options = "") {
    check(mlp_export(model, path(compiler_.file).c_str(), flags));
    compile(to_network(model).float64, options);
  }

  void compile(bool float64, const std::string& options = "") {
    std::string files = compiler_.file;
    if (files.ends_with("f90")) {
      write("c.f90", fmt::format(fmt::runtime(kFortranWrappers), float64 ? "double" : "float"));
      files += " c.f90";
    }
    run(fmt::format("{} {} -shared -fPIC {} -o net.so", compiler_.command, options, files));
    library_.reset(dlopen(path("net.so").c_str(), RTLD_NOW));
    ASSERT_NE(library_, nullptr) << dlerror();
  }

  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(dlsym(library_.get(), name));
  }

  // 35 rows make one block and three single rows, and each of the two has rows that are not finite.
  template <class Real>
  void expect_agreement(const mlp_model* model, double offset = 0) {
    constexpr Index kRows = 35;
    const Index inputs = mlp_model_inputs(model);
    const Index outputs = mlp_model_outputs(model);
    Numbers x = positive_numbers(kRows * inputs);
    for (double& value : x) value = static_cast<Real>(value + offset);
    x[1 * inputs + 1] = x[33 * inputs] = NAN;
    x[2 * inputs + 1] = INFINITY;
    x[3 * inputs] = x[34 * inputs] = offset - 2;  // outside the domain of a logarithm
    Numbers y(kRows * outputs);
    Numbers jacobian(kRows * outputs * inputs);
    EXPECT_EQ(mlp_jacobian_f64(model, kRows, x.data(), inputs, y.data(), outputs, jacobian.data()),
              MLP_NAN_ROWS);

    const double tolerance = sizeof(Real) == 4 ? 1e-5 : 1e-12;
    const std::vector<Real> in(x.begin(), x.end());
    std::vector<Real> out(y.size());
    std::vector<Real> slopes(jacobian.size());
    function<void(std::size_t, const Real*, Real*)>("net_predict")(kRows, in.data(), out.data());
    EXPECT_THAT(Numbers(out.begin(), out.end()), near(y, tolerance));
    out.assign(out.size(), 0);
    function<void(std::size_t, const Real*, Real*, Real*)>("net_jacobian")(
        kRows, in.data(), out.data(), slopes.data());
    EXPECT_THAT(Numbers(out.begin(), out.end()), near(y, tolerance));
    EXPECT_THAT(Numbers(slopes.begin(), slopes.end()), near(jacobian, tolerance));
    EXPECT_EQ(function<int()>("net_check")(), 0);
  }

  const Compiler& compiler_ = kCompilers[GetParam()];
  std::unique_ptr<void, client::Deleter<dlclose>> library_;
};

TEST_P(Source, AgreesOnEveryNodeAndTransformInFloat32) {
  const client::Model model = to_model(of_everything(false));
  load(model.get());
  expect_agreement<float>(model.get());
}

TEST_P(Source, AgreesOnEveryNodeAndTransformInFloat64) {
  const client::Model model = to_model(of_everything(true));
  load(model.get());
  expect_agreement<double>(model.get());
}

TEST_P(Source, AgreesOnAnEnsembleThatIsMarkedForOffload) {
  const client::Model model = ensemble_of(classifier(1), classifier(2));
  const bool is_gnu =
      run(compiler_.command + " --version").out.find("Free Software") != std::string::npos;
  load(model.get(), MLP_EXPORT_OFFLOAD, is_gnu ? "-fopenacc -foffload=disable" : "");
  expect_agreement<float>(model.get());
}

TEST_P(Source, KeepsNamesAsTextAndFarInputsPrecise) {
  std::mt19937 random(1);
  Network network{.nodes = {{MLP_NODE_INPUT, 40}},
                  .inputs = Side(40),
                  .outputs = Side(1),
                  .task = "regression"};
  add_dense(network, add_dense(network, 0, 17, "sigmoid", random), 1, "identity", random);
  network.inputs.offset.assign(40, 1e5 + 1.2345);
  for (const char* name :
       {"*/ int x; /*", "a\nend module", "trigraph?\?/", "slash\\", "\xe2\x80\xae\xff", "T (µK)"}) {
    network.columns.push_back({name});
  }
  network.columns.resize(40);
  network.targets = {"$omp /*/"};
  const client::Model model = to_model(network);
  load(model.get());
  expect_agreement<float>(model.get(), 1e5);
  EXPECT_THAT(read(compiler_.file), HasSubstr("\"T (µK)\""));
}

TEST_P(Source, TheSelfCheckNoticesAWrongResult) {
  const client::Model model = to_model(classifier(1));
  check(mlp_export(model.get(), path(compiler_.file).c_str(), 0));
  run("sed -i s/0.13383976/0.14/ " + compiler_.file);  // a coefficient of tanh
  compile(false);
  EXPECT_GT(function<int()>("net_check")(), 0);
}

INSTANTIATE_TEST_SUITE_P(Compilers, Source, testing::Range(0, 3));

TEST(SourceLimit, RefusesAModelThatIsTooLarge) {
  const auto model =
      make<client::Model>(mlp_model_create, 1000, 1, client::options({{"hidden", "1000"}}).get());
  const support::Scratch scratch;
  EXPECT_EQ(mlp_export(model.get(), scratch.path("net.c").c_str(), 0), MLP_ERROR_LIMIT);
}

}  // namespace
}  // namespace mlp::exchange
