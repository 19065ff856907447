#include "exchange/source/source.hpp"

#include <cctype>
#include <cfloat>
#include <cmath>
#include <random>

#include "exchange/source/kernel.hpp"

namespace mlp::exchange {
namespace {

constexpr Index kMaxParameters = 1'000'000;  // some 15 MB of source
constexpr Index kLanes = 32;
constexpr Index kMaxStackBytes = 64 << 10;  // which the threads of any OpenMP runtime can spare
constexpr Index kCheckedRows = 3;
constexpr Index kMaxCheckedDerivatives = 8192;  // the check holds one row's Jacobian on the stack

std::string identifier(std::string_view name) {
  constexpr std::size_t kMaxLength = 40;  // Fortran allows 63 letters, with our endings
  std::string result(name.substr(0, kMaxLength));
  const auto is = [](int (*test)(int), char letter) { return letter > 0 && test(letter) != 0; };
  std::ranges::replace_if(
      result, [&](char letter) { return !is(isalnum, letter); }, '_');
  return is(isalpha, result.c_str()[0]) ? result : "model_" + result;
}

// A user's text, in a form that can neither end a comment nor make a compiler warn.
std::string quoted(const std::string& text) {
  std::string result = fmt::format("{:?}", text);
  for (const auto& [pair, safe] : {std::pair{"*/", "*\\x2f"}, {"/*", "\\x2f*"}, {"??", "?\\x3f"}}) {
    for (std::size_t at = 0; (at = result.find(pair, at)) != std::string::npos;)
      result.replace(at, 2, safe);
  }
  return result;
}

struct Range {
  Doubles lowest;
  Doubles highest;
};

// A line for each input and each output.
Texts describe_columns(const Network& network, const Range& range, Index first) {
  Texts inputs;
  for (const Column& column : network.columns) {
    const std::string name = column.name.empty() ? "" : quoted(column.name);
    for (const std::string& category : column.categories) {
      inputs.push_back(fmt::format("1 if {} is {}, else 0", name.empty() ? "its column" : name,
                                   quoted(category)));
    }
    if (!column.categories.empty()) continue;
    inputs.push_back(column.fill ? fmt::format("{} (for a gap, pass {})", name, *column.fill)
                                 : name);
  }
  inputs.resize(network.inputs.size());
  Texts lines{"",
              "Inputs, with the range of the training rows, outside which the model extrapolates:"};
  for (Index input = 0; input < network.inputs.size(); ++input) {
    const double lowest = range.lowest[input];
    const double highest = range.highest[input];
    lines.push_back(fmt::format(
        "{:5}  {:30}  {}", first + input,
        lowest <= highest ? fmt::format("{:.9g} to {:.9g}", lowest, highest) : "range not known",
        inputs[input]));
    lines.back().erase(lines.back().find_last_not_of(' ') + 1);
  }
  const bool by_class = network.task == "multiclass" || network.task == "binary";
  const Texts& names = by_class ? network.classes : network.targets;
  const bool logits = network.nodes.back().activation == Function{};
  lines.insert(lines.end(), {"", network.task == "regression" ? "Outputs:"
                                 : logits                     ? "Outputs, as logits:"
                                                              : "Outputs, as probabilities:"});
  for (Index output = 0; output < network.outputs.size(); ++output) {
    const Index index = network.task == "binary" ? 1 : output;
    lines.push_back(
        fmt::format("{:5}  {}", first + output, names.empty() ? "no name" : quoted(names[index])));
  }
  return lines;
}

// An input within the training range, or else near the centre of the scaling. `share` is 0 to 1.
double typical_input(const Side& side, const Range& range, Index input, double share) {
  const double lowest = range.lowest[input];
  if (lowest <= range.highest[input]) return std::lerp(lowest, range.highest[input], share);
  const double z = side.offset[input] + side.scale[input] * (share - 0.25);
  const auto& [kind, power, centre, width] = side.transforms[input];
  const double u = kind == MLP_TRANSFORM_LOG     ? std::exp(z)
                   : kind == MLP_TRANSFORM_ASINH ? std::sinh(z)
                   : kind == MLP_TRANSFORM_POWER ? std::pow(std::abs(1 + power * z), 1 / power)
                                                 : z;
  return centre + width * u;
}

// What libmlp gives for some rows. After their outputs comes one more row: the derivatives at the
// first row, in the direction of the second.
struct Expected {
  Doubles x;
  Doubles y;
  Doubles slack;
};

Expected expected_values(const mlp_model* model, const Network& network, const Range& range) {
  const Index inputs = network.inputs.size();
  const Index outputs = network.outputs.size();
  const auto holds = [&](double value) {
    return network.float64 ? value : static_cast<float>(value);
  };
  Expected expected;
  std::minstd_rand random(1);
  Doubles x(inputs);
  Doubles y(outputs);
  for (int tries = 0; std::ssize(expected.x) < kCheckedRows * inputs; ++tries) {
    if (tries == 100) {
      fail(MLP_ERROR_ARGUMENT,
           "the model has no finite prediction in its precision; export it with the precision "
           "float64");
    }
    for (Index input = 0; input < inputs; ++input) {
      x[input] = holds(typical_input(network.inputs, range, input,
                                     static_cast<double>(random() % 997 + 1) / 998));
    }
    if (!check(mlp_predict_f64(model, 1, x.data(), inputs, y.data(), outputs), MLP_NAN_ROWS) ||
        !std::ranges::all_of(y, [&](double value) { return std::isfinite(holds(value)); })) {
      continue;
    }
    expected.x.insert(expected.x.end(), x.begin(), x.end());
    expected.y.insert(expected.y.end(), y.begin(), y.end());
  }
  Doubles derivatives(outputs);
  for (Index input = 0; input < inputs; ++input)
    x[input] = expected.x[inputs + input] - expected.x[input];
  check(mlp_jvp_f64(model, 1, expected.x.data(), inputs, x.data(), nullptr, outputs,
                    derivatives.data()));
  expected.y.insert(expected.y.end(), derivatives.begin(), derivatives.end());

  // The slack is for a compiler's faults, not for its rounding, which a network may magnify.
  Doubles sizes = network.outputs.has_transforms() ? Doubles(outputs) : network.outputs.scale;
  for (Index at = 0; const double value : expected.y) {
    double& size = sizes[at++ % outputs];
    size = std::max(std::abs(size), std::abs(value));
  }
  // An exponential or a high power magnifies it further.
  const double tolerance =
      (network.float64 ? 1e-10 : 1e-4) * (network.outputs.has_transforms() ? 100 : 1);
  // A number that is too small to be a normal one is written as 0.
  const double least = 4 * (network.float64 ? DBL_MIN : FLT_MIN);
  for (const double size : sizes) expected.slack.push_back(std::max(size * tolerance, least));
  return expected;
}

void write_check(Code& code, const Network& network, const Expected& expected, Index rows,
                 const std::string& name) {
  const Index inputs = network.inputs.size();
  const Index outputs = network.outputs.size();
  const std::string x = code.table("check_x", Type::real, {kCheckedRows, inputs}, expected.x);
  const std::string y = code.table("check_y", Type::real, {kCheckedRows + 1, outputs}, expected.y);
  const std::string slack = code.table("check_slack", Type::real, {outputs}, expected.slack);
  const auto repeat = [&](const char* variable, Index count, const Code::Body& body) {
    code.loop({variable, "0", fmt::to_string(count)}, body);
  };
  const auto compare = [&](const std::string& value, const std::string& row) {
    code.unless(fmt::format("fabs@({} - {}[{}][j]) <= {}[j]", value, y, row, slack),
                [&] { code.add("count = count + 1"); });
  };
  code.declare("count", Type::integer);
  code.declare("x", Type::real, {rows * inputs});
  code.declare("y", Type::real, {rows * outputs});
  code.add("count = 0");
  repeat("k", kCheckedRows, [&] {
    repeat("l", rows,
           [&] { repeat("i", inputs, [&] { code.add("x[l * {} + i] = {}[k][i]", inputs, x); }); });
    code.add("{}_predict({}, x, y)", name, rows);
    repeat("l", rows, [&] {
      repeat("j", outputs, [&] { compare(fmt::format("y[l * {} + j]", outputs), "k"); });
    });
  });
  if (inputs * outputs > kMaxCheckedDerivatives) return;
  code.declare("jacobian", Type::real, {inputs * outputs});
  repeat("i", inputs, [&] { code.add("x[i] = {}[0][i]", x); });
  code.add("{}_jacobian(1, x, y, jacobian)", name);
  repeat("j", outputs, [&] {
    code.add("a = 0.0@");
    repeat("i", inputs,
           [&] { code.add("a = a + jacobian[j * {} + i] * ({}[1][i] - x[i])", inputs, x); });
    compare("a", fmt::to_string(kCheckedRows));
  });
}

Texts describe_calls(const Network& network, Language language, const std::string& name,
                     const std::string& module) {
  const Index inputs = network.inputs.size();
  const Index outputs = network.outputs.size();
  if (language == Language::fortran) {
    return {"",
            fmt::format("  use {}", module),
            fmt::format("  real(real{0}) :: x({1}, rows), y({2}, rows), jacobian({1}, {2}, rows)",
                        network.float64 ? 64 : 32, inputs, outputs),
            fmt::format("  call {}_predict(rows, x, y)", name),
            fmt::format(
                "  call {}_jacobian(rows, x, y, jacobian)  ! jacobian(i, j, row) = dy(j) / dx(i)",
                name),
            fmt::format("  if ({}_check() /= 0) error stop", name)};
  }
  return {"",
          fmt::format("  {0} x[rows][{1}], y[rows][{2}], jacobian[rows][{2}][{1}];",
                      network.float64 ? "double" : "float", inputs, outputs),
          fmt::format("  {}_predict(rows, x[0], y[0]);", name),
          fmt::format("  {}_jacobian(rows, x[0], y[0], jacobian[0][0]);  (y may be NULL)", name),
          fmt::format("  if ({}_check() != 0) abort();", name)};
}

}  // namespace

SourceFile write_source(const mlp_model* model, Language language, std::string_view wanted_name,
                        bool offload) {
  if (mlp_model_parameters(model) > kMaxParameters) {
    fail(MLP_ERROR_LIMIT,
         "{} parameters are past the limit of {} for source code; export ONNX, or link libmlp",
         mlp_model_parameters(model), kMaxParameters);
  }
  const Network network = to_network(model);
  const Index inputs = network.inputs.size();
  const Index outputs = network.outputs.size();
  Range range{Doubles(inputs), Doubles(inputs)};
  check(mlp_model_get_input_range(model, range.lowest.data(), range.highest.data(), inputs));
  const std::string name = identifier(wanted_name);
  Code code(language, name, network.float64, offload);

  const Index lanes_that_fit = kMaxStackBytes / (stack_values(network) * (network.float64 ? 8 : 4));
  // On a GPU each thread takes a row of its own.
  const bool has_blocks = lanes_that_fit >= kLanes && !offload;
  const Index directions = std::clamp<Index>(
      lanes_that_fit, 1, std::min(kLanes, inputs <= 4 ? inputs : (inputs + 7) / 8 * 8));
  const Argument x{"x", Argument::input};
  const Argument y{"y", Argument::output};
  const Argument jacobian{"jacobian", Argument::output};
  const Argument rows{"rows", Argument::number, Type::size};
  code.procedure({"one_row", "One row.", {x, y}},
                 [&] { write_kernel(code, network, Kernel::row, 0); });
  if (has_blocks) {
    code.procedure({"many_rows", fmt::format("{} rows, one in each SIMD lane.", kLanes), {x, y}},
                   [&] { write_kernel(code, network, Kernel::block, kLanes); });
  }
  code.procedure(
      {"derivatives", "One row, with its derivatives carried forward beside it.", {x, y, jacobian}},
      [&] { write_kernel(code, network, Kernel::jacobian, directions); });

  const auto for_rows = [&](const std::string& first, const std::string& end,
                            const std::string& call) {
    code.declare("r", Type::size);
    code.loop({"r", first, end}, [&] { code.statement(call); });
  };
  code.procedure({"predict", "The outputs of each row.", {rows, x, y}, true}, [&] {
    if (has_blocks) {
      for_rows(
          "0", fmt::format("rows / {}", kLanes),
          fmt::format("~many_rows(&x[r * {}], &y[r * {}])", kLanes * inputs, kLanes * outputs));
    }
    for_rows(has_blocks ? fmt::format("rows / {0} * {0}", kLanes) : "0", "rows",
             fmt::format("~one_row(&x[r * {}], &y[r * {}])", inputs, outputs));
  });
  code.procedure({"jacobian",
                  "The outputs of each row, and their derivatives by its inputs.",
                  {rows, x, y, jacobian},
                  true},
                 [&] {
                   code.declare("r", Type::size);
                   code.declare("own_y", Type::real, {outputs});
                   code.loop({"r", "0", "rows"}, [&] {
                     code.add("~derivatives(&x[r * {}], own_y, &jacobian[r * {}])", inputs,
                              inputs * outputs);
                     code.if_given("y", [&] {
                       code.declare("j", Type::size);
                       code.loop({"j", "0", fmt::to_string(outputs)},
                                 [&] { code.add("y[r * {} + j] = own_y[j]", outputs); });
                     });
                   });
                 });
  code.procedure(
      {"check",
       "The count of results that differ from libmlp's for some typical rows: 0 if all is well.",
       {},
       true,
       true},
      [&] {
        write_check(code, network, expected_values(model, network, range),
                    has_blocks ? kLanes + 1 : 1, name);
      });

  const auto header = [&](const std::string& module) {
    Texts lines = describe_calls(network, language, name, module);
    lines.insert(
        lines.end(),
        {"",
         "Values are in your own units. A row with a NaN, an infinity, a value outside the domain "
         "of its",
         "transform or a result that overflows comes out as NaN, unless you compile with "
         "-ffast-math.",
         "Nothing is allocated or kept between calls, so any number of threads may call at once."});
    const Texts columns = describe_columns(network, range, language == Language::fortran ? 1 : 0);
    lines.insert(lines.end(), columns.begin(), columns.end());
    return lines;
  };
  return {code.finish(header), name};
}

}  // namespace mlp::exchange
