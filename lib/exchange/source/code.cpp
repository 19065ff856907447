#include "exchange/source/code.hpp"

#include <cctype>
#include <cmath>

namespace mlp::exchange {
namespace {

constexpr std::size_t kLineWidth = 100;
// It is always the same, which is how the tool knows a file that it may replace.
constexpr const char* kFirstLine = "Written by libmlp. It needs no library.";

// The functions that code.hpp lists. The fields are the real type, the integer type of the same
// size, its bits, the bits of the fraction, and the bias of the exponent.
struct Helper {
  const char* name;
  const char* c;
  const char* fortran;
};
constexpr std::array kHelpers{
    Helper{"choose", R"(static inline {real} ~choose(int test, {real} a, {real} b) {{
  const {bits} mask = 0 - ({bits})test;
  return ~from_bits((~bits(a) & mask) | (~bits(b) & (mask ^ UINT{size}_MAX)));
}})",
           R"(elemental real(wp) function choose(test, a, b)
  logical, intent(in) :: test
  real(wp), intent(in) :: a, b
{mark}  choose = transfer(merge_bits(transfer(a, 0_ip), transfer(b, 0_ip), -merge(1_ip, 0_ip, test)), a)
end function)"},
    Helper{"whole", R"(static inline {real} ~whole({real} n) {{
  return ({real})(int32_t)(~bits(n) - ~bits({rounder}));
}})",
           R"(elemental real(wp) function whole(n)
  real(wp), intent(in) :: n
{mark}  whole = real(int(transfer(n, 0_ip) - transfer({rounder}, 0_ip), int32), wp)
end function)"},
    Helper{"two_to", R"(static inline {real} ~two_to({real} n) {{
  return ~from_bits((~bits(n) + {bias}) << {fraction});
}})",
           R"(elemental real(wp) function two_to(n)
  real(wp), intent(in) :: n
{mark}  two_to = transfer(shiftl(transfer(n, 0_ip) + {bias}, {fraction}), n)
end function)"},
    Helper{"minus_one_to", R"(static inline {real} ~minus_one_to({real} n) {{
  return ~from_bits(~bits(1) | ~bits(n) << ({size} - 1));
}})",
           R"(elemental real(wp) function minus_one_to(n)
  real(wp), intent(in) :: n
{mark}  minus_one_to = transfer(ior(transfer(1.0_wp, 0_ip), shiftl(transfer(n, 0_ip), {size} - 1)), n)
end function)"},
    Helper{"widen", "static inline double ~widen({real} x) {{ return (double)x; }}",
           R"(elemental real(dp) function widen(x)
  real(wp), intent(in) :: x
{mark}  widen = real(x, dp)
end function)"},
    Helper{"narrow", "static inline {real} ~narrow(double x) {{ return ({real})x; }}",
           R"(elemental real(wp) function narrow(x)
  real(dp), intent(in) :: x
{mark}  narrow = real(x, wp)
end function)"},
    Helper{"pow", "", R"(elemental real(dp) function pow(x, y)
  real(dp), intent(in) :: x, y
{mark}  pow = x**y
end function)"},
    Helper{"bits", R"(static inline {bits} ~bits({real} x) {{
  {bits} result;
  memcpy(&result, &x, sizeof x);
  return result;
}})",
           ""},
    Helper{"from_bits", R"(static inline {real} ~from_bits({bits} x) {{
  {real} result;
  memcpy(&result, &x, sizeof x);
  return result;
}})",
           ""}};

bool is_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

}  // namespace

std::string Code::literal(double value, Type type) const {
  const bool narrow = type == Type::real && !float64_;
  // Compilers warn of a number that is too small to be a normal one, and refuse one too large.
  if (narrow ? !std::isfinite(static_cast<float>(value)) : !std::isfinite(value)) {
    fail(MLP_ERROR_LIMIT, "the model has the constant {}, which its precision cannot hold", value);
  }
  if (narrow ? !std::isnormal(static_cast<float>(value)) : !std::isnormal(value)) value = 0;
  std::string text = narrow ? fmt::to_string(static_cast<float>(value)) : fmt::to_string(value);
  if (type == Type::integer) return text;
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text + (type == Type::real ? '@' : '$');
}

std::string Code::translate(std::string_view text) {
  static const std::map<std::string, std::string> kIntrinsics{{"fabs", "abs"},
                                                              {"copysign", "sign"}};
  std::string out;
  std::size_t subscripts = 0;  // where those of the latest array start
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (std::isalpha(static_cast<unsigned char>(letter)) != 0) {
      const std::string word(text.begin() + at,
                             std::find_if_not(text.begin() + at, text.end(), is_word));
      out += *words_.insert(fortran_ && kIntrinsics.contains(word) ? kIntrinsics.at(word) : word)
                  .first;
      at += word.size() - 1;
    } else if (letter == '~') {
      if (!fortran_) out += name_ + '_';
    } else if (letter == '@' || letter == '$') {
      if (!fortran_ && letter == '@' && !float64_) out += 'f';
      if (fortran_ && !text.substr(at + 1).starts_with('(')) out += letter == '@' ? "_wp" : "_dp";
    } else if (fortran_ && letter == '[') {
      out += '(';
      subscripts = out.size();
    } else if (fortran_ && text.substr(at).starts_with("][")) {
      // Fortran's first subscript is C's last.
      const std::size_t end = text.find(']', at + 1);
      out.insert(subscripts, translate(text.substr(at + 2, end - at - 2)) + ", ");
      at = end - 1;
    } else if (!fortran_ || letter != '&') {
      out += fortran_ && letter == ']' ? ')' : letter;
    }
  }
  return out;
}

void Code::line(std::string& to, std::string_view text, int depth) const {
  for (std::size_t margin = 2 * depth; !text.empty(); margin = 2 * depth + 4) {
    const bool fits = margin + text.size() <= kLineWidth;
    const std::size_t end = fits ? text.size() : text.rfind(' ', kLineWidth - margin - 2);
    to.append(margin, ' ').append(text.substr(0, end));
    text.remove_prefix(end < text.size() ? end + 1 : text.size());
    to += fortran_ && !text.empty() ? " &\n" : "\n";
  }
}

std::string Code::declaration(const std::string& name, Type type, const Shape& shape,
                              const char* attributes) const {
  const auto kind = static_cast<std::size_t>(type);
  if (!fortran_) {
    const std::array types{float64_ ? "double" : "float", "double", "int", "size_t"};
    return fmt::format("{} {}{}", types[kind], name,
                       shape.empty() ? "" : fmt::format("[{}]", fmt::join(shape, "][")));
  }
  constexpr std::array kTypes{"real(wp)", "real(dp)", "integer", "integer(int64)"};
  Texts bounds;
  for (const Index extent : shape) bounds.insert(bounds.begin(), fmt::format("0:{}", extent - 1));
  return fmt::format("{}{} :: {}{}", kTypes[kind], attributes, name,
                     shape.empty() ? "" : fmt::format("({})", fmt::join(bounds, ", ")));
}

void Code::fortran_table(const std::string& name, Type type, const Shape& shape,
                         const Texts& items) {
  constexpr Index kPart = 600;            // a statement has at most 255 continuation lines
  constexpr Index kMaxParameter = 65535;  // gfortran's limit for an array constructor
  const auto part = [&](Index first, Index end) {
    return fmt::to_string(
        fmt::join(items.begin() + first, items.begin() + std::min(first + kPart, end), ", "));
  };
  const Index size = std::ssize(items);
  // gfortran's OpenACC routines cannot read a parameter.
  if (size > kMaxParameter || offload_) {
    line(tables_, declaration(name, type, shape), 1);
    if (offload_)
      tables_ += fmt::format("  !$omp declare target ({0})\n  !$acc declare copyin({0})\n", name);
    for (Index first = 0; first < size;) {
      const Index row = first / shape.back();
      const Index end = std::min(first + kPart, (row + 1) * shape.back());
      line(tables_,
           fmt::format("data {}({}:{}{}) / {} /", name, first % shape.back(),
                       (end - 1) % shape.back(), shape.size() > 1 ? fmt::format(", {}", row) : "",
                       part(first, end)),
           1);
      first = end;
    }
    return;
  }
  Texts parts;
  for (Index first = 0; size > kPart && first < size; first += kPart) {
    parts.push_back(*words_.insert(fmt::format("{}_{}", name, parts.size())).first);
    line(tables_,
         fmt::format("{}(*) = [{}]", declaration(parts.back(), type, {}, ", parameter"),
                     part(first, size)),
         1);
  }
  std::string values =
      fmt::format("[{}]", parts.empty() ? part(0, size) : fmt::to_string(fmt::join(parts, ", ")));
  if (shape.size() > 1) values = fmt::format("reshape({}, [{}, {}])", values, shape[1], shape[0]);
  line(tables_, fmt::format("{} = {}", declaration(name, type, shape, ", parameter"), values), 1);
}

std::string Code::table(const std::string& name, Type type, const Shape& shape,
                        const Doubles& values) {
  if (!table_names_.insert(name).second) return '~' + name;
  Texts items;
  for (const double value : values) items.push_back(translate(literal(value, type)));
  if (fortran_) {
    fortran_table(name, type, shape, items);
    return '~' + name;
  }
  line(tables_,
       fmt::format("static const {} = {{", declaration(translate('~' + name), type, shape)), 0);
  for (auto row = items.begin(); row != items.end(); row += shape.back()) {
    const std::string listed = fmt::to_string(fmt::join(row, row + shape.back(), ", "));
    line(tables_, shape.size() > 1 ? '{' + listed + "}," : listed, 1);
  }
  tables_ += "};\n";
  return '~' + name;
}

std::string Code::marked_for_offload() const {
  if (!offload_) return "";
  return fortran_ ? "    !$omp declare target\n    !$acc routine seq\n"
                  : "#ifdef _OPENACC\n#pragma acc routine seq\n#endif\n";
}

void Code::procedure(const Procedure& procedure, const Body& body) {
  locals_.clear();
  body_.clear();
  depth_ = fortran_ ? 2 : 1;
  body();
  const std::string name =
      procedure.is_public || !fortran_ ? name_ + '_' + procedure.name : procedure.name;
  if (procedure.is_public) public_names_.push_back(name);
  Texts arguments;
  Texts declarations;
  for (const auto& [argument, use, type] : procedure.arguments) {
    const bool is_array = use != Argument::number;
    if (fortran_) {
      // A Fortran caller counts rows in a default integer.
      const char* intent = use == Argument::output ? ", intent(out)" : ", intent(in)";
      declarations.push_back(declaration(argument + (is_array ? "(0:*)" : ""),
                                         is_array ? type : Type::integer, {}, intent));
    }
    arguments.push_back(fortran_ ? argument
                                 : (use == Argument::input ? "const " : "") +
                                       declaration((is_array ? "*" : "") + argument, type, {}));
  }
  for (const auto& [local, kind] : locals_)
    declarations.push_back(declaration(local, kind.first, kind.second));
  const std::string listed = fmt::to_string(fmt::join(arguments, ", "));
  std::string& out = procedures_;
  if (fortran_) {
    // Without `recursive`, compilers keep large local arrays in static memory, which threads share.
    out += fmt::format("\n  ! {}\n", procedure.comment);
    line(out,
         fmt::format("pure recursive {} {}({}){}", procedure.counts ? "function" : "subroutine",
                     name, listed, procedure.counts ? " result(count)" : ""),
         1);
    if (!procedure.counts) out += marked_for_offload();
  } else {
    out += fmt::format("\n/* {} */\n{}", procedure.comment,
                       procedure.counts ? "" : marked_for_offload());
    const std::string head = fmt::format("{} {}({})", procedure.counts ? "int" : "void", name,
                                         listed.empty() ? "void" : listed);
    line(out, (procedure.is_public ? "" : "static ") + head + " {", 0);
    if (procedure.is_public) line(prototypes_, head + ';', 0);
  }
  for (const std::string& text : declarations) line(out, fortran_ ? text : text + ';', depth_);
  out += body_;
  if (fortran_) {
    out += procedure.counts ? "  end function\n" : "  end subroutine\n";
  } else {
    out += procedure.counts ? "  return count;\n}\n" : "}\n";
  }
}

void Code::declare(const std::string& name, Type type, const Shape& shape) {
  locals_.emplace(name, std::pair(type, shape));
}

void Code::comment(std::string_view text) {
  body_.append(2 * depth_, ' ');
  body_ += fortran_ ? fmt::format("! {}\n", text) : fmt::format("/* {} */\n", text);
}

void Code::statement(const std::string& text) {
  const std::string first = text.substr(0, text.find_first_of(" [("));
  if (text[first.size()] == ' ') declare(first, Type::real);
  const char* const start = fortran_ && text[first.size()] == '(' ? "call " : "";
  line(body_, start + translate(text) + (fortran_ ? "" : ";"), depth_);
}

void Code::block(const std::string& opening, const char* fortran_end, const Body& body) {
  line(body_, opening + (fortran_ ? "" : " {"), depth_++);
  body();
  line(body_, fortran_ ? fortran_end : "}", --depth_);
}

void Code::loop(const Loop& loop, const Body& body) {
  const auto& [variable, first, end, step, rolled] = loop;
  declare(variable, Type::integer);
  if (rolled) line(body_, fortran_ ? "!GCC$ unroll 1" : translate("~ROLLED"), depth_);
  if (!fortran_) {
    const std::string next = step == 1 ? "++" + variable : fmt::format("{} += {}", variable, step);
    return block(fmt::format("for ({0} = {1}; {0} < {2}; {3})", variable, first, end, next), "",
                 body);
  }
  const bool is_number =
      std::ranges::all_of(end, [](char letter) { return letter >= '0' && letter <= '9'; });
  block(fmt::format("do {} = {}, {}{}", variable, first,
                    is_number ? fmt::to_string(std::stoll(end) - 1) : end + " - 1",
                    step == 1 ? "" : fmt::format(", {}", step)),
        "end do", body);
}

void Code::unless(const std::string& test, const Body& body) {
  const std::string text = translate(test);
  block(fortran_ ? fmt::format("if (.not. ({})) then", text) : fmt::format("if (!({}))", text),
        "end if", body);
}

void Code::if_given(const std::string& array, const Body& body) {
  fortran_ ? body() : block(fmt::format("if ({} != NULL)", array), "", body);
}

// Those that the procedures call, each after the ones that it calls itself.
std::string Code::helpers() {
  using namespace fmt::literals;
  std::string all;
  for (const auto& [name, c, fortran] : kHelpers) {
    if (!words_.contains(name) || *(fortran_ ? fortran : c) == '\0') continue;
    std::string text = fmt::format(
        fmt::runtime(fortran_ ? fortran : c), "real"_a = float64_ ? "double" : "float",
        "bits"_a = float64_ ? "uint64_t" : "uint32_t", "size"_a = float64_ ? 64 : 32,
        "fraction"_a = float64_ ? 52 : 23, "bias"_a = float64_ ? 1023 : 127,
        "rounder"_a = translate(rounder()), "mark"_a = fortran_ ? marked_for_offload() : "");
    if (!fortran_) text = marked_for_offload() + translate(text);
    for (std::size_t at = 0; fortran_ && at < text.size();
         at = std::min(text.find('\n', at), text.size()) + 1) {
      text.insert(at, "  ");
    }
    all.insert(0, '\n' + text + '\n');
  }
  return all;
}

std::string Code::fortran_file(const Header& header) {
  const std::string functions = helpers();
  std::string lower = name_;
  for (char& letter : lower) letter = static_cast<char>(std::tolower(letter));
  words_.insert({"wp", "dp", "ip", "int", "int32", "int64", "real", "real32", "real64", "reshape",
                 "transfer", "merge", "merge_bits", "shiftl", "ior", "iso_fortran_env"});
  const std::string module = words_.contains(lower) ? name_ + "_model" : name_;
  std::string text = fmt::format("! {}\n", kFirstLine);
  for (const std::string& row : header(module)) text += row.empty() ? "!\n" : "! " + row + '\n';
  text += fmt::format(R"(module {0}
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  implicit none
  private
)",
                      module);
  line(text, fmt::format("public :: {}", fmt::join(public_names_, ", ")), 1);
  text += fmt::format(
      "  integer, parameter :: wp = real{0}{1}{2}\n\n{3}", float64_ ? 64 : 32,
      (tables_ + functions + procedures_).find("dp") == std::string::npos ? "" : ", dp = real64",
      functions.find("_ip") == std::string::npos ? ""
      : float64_                                 ? ", ip = int64"
                                                 : ", ip = int32",
      tables_);
  return fmt::format("{}\ncontains\n{}{}end module\n", text, functions, procedures_);
}

std::string Code::c_file(const Header& header) {
  const std::string functions = helpers();
  std::string text = fmt::format("/* {}\n", kFirstLine);
  for (const std::string& row : header(name_)) text += row.empty() ? " *\n" : " * " + row + '\n';
  std::string tables = tables_;
  if (offload_) {
    tables = "#ifdef _OPENMP\n#pragma omp declare target\n#endif\n" + tables + "#ifdef _OPENACC\n";
    for (const std::string& name : table_names_)
      tables += fmt::format("#pragma acc declare copyin({}_{})\n", name_, name);
    tables += "#endif\n";
  }
  return fmt::format(R"({0} */
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {{
#endif
{2}#ifdef __cplusplus
}}
#endif

/* Compilers vectorise a short loop well only if they have not unrolled it first. */
#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 8)
#define {1}_ROLLED _Pragma("GCC unroll 1")
#else
#define {1}_ROLLED
#endif

{3}{4}{5}{6})",
                     text, name_, prototypes_, tables, functions, procedures_,
                     offload_ ? "#ifdef _OPENMP\n#pragma omp end declare target\n#endif\n" : "");
}

}  // namespace mlp::exchange
