// Writes the same program as C or as Fortran.
//
// Expressions are given in C's syntax, with arrays that count from 0, and three marks:
//   @  after a number or a function of <math.h>: in the model's precision, as in sqrt@(0.5@)
//   $  the same in float64
//   ~  before the name of a table or procedure of the file's own
// Besides those of <math.h>, they may call these functions:
//   ~choose(test, a, b)  a if the test holds, else b. Compilers vectorise it, unlike a branch
//   ~whole(n), ~two_to(n), ~minus_one_to(n)  for n = x + Code::rounder(): with k the whole number
//                        that is nearest to x, these are k, 2^k and (-1)^k
//   ~widen(x), ~narrow(x)  from the model's precision to float64, and back
#pragma once

#include <functional>
#include <map>
#include <set>

#include "exchange/source/source.hpp"
#include "exchange/tensor.hpp"

namespace mlp::exchange {

enum class Type {
  real,  // in the model's precision
  wide,  // float64
  integer,
  size  // counts rows
};

struct Argument {
  enum Use { number, input, output };  // the last two are arrays of reals

  std::string name;
  Use use;
  Type type = Type::real;
};

struct Procedure {
  std::string name;
  std::string comment;
  std::vector<Argument> arguments;
  bool is_public = false;
  bool counts = false;  // it returns its integer variable `count`
};

// A loop from `first` up to, but without, `end`.
struct Loop {
  std::string variable;
  std::string first;
  std::string end;
  Index step = 1;
  bool rolled = false;  // compilers unroll a short loop early, and then vectorise it badly
};

class Code {
 public:
  using Body = std::function<void()>;

  Code(Language language, std::string name, bool float64, bool offload)
      : fortran_(language == Language::fortran),
        float64_(float64),
        offload_(offload),
        name_(std::move(name)) {}

  [[nodiscard]] bool float64() const { return float64_; }
  [[nodiscard]] std::string literal(double value, Type type = Type::real) const;
  [[nodiscard]] std::string rounder() const { return literal(float64_ ? 0x1.8p52 : 0x1.8p23); }

  // A constant array of one or two dimensions, which is written once. Returns its marked name.
  std::string table(const std::string& name, Type type, const Shape& shape, const Doubles& values);
  void procedure(const Procedure& procedure, const Body& body);

  // The rest is for the body of a procedure.
  void declare(const std::string& name, Type type, const Shape& shape = {});
  void comment(std::string_view text);
  // "a = b" or "~f(a, &b[0])". A single variable that is assigned to is a real, unless declared.
  void statement(const std::string& text);
  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    statement(fmt::format(format, std::forward<Values>(values)...));
  }
  void loop(const Loop& loop, const Body& body);
  void unless(const std::string& test, const Body& body);
  // Skips the body if a C caller has passed a null pointer for `array`.
  void if_given(const std::string& array, const Body& body);

  // The whole file. `header` makes its first comment, given the name of the Fortran module.
  using Header = std::function<Texts(const std::string&)>;
  std::string finish(const Header& header) {
    return fortran_ ? fortran_file(header) : c_file(header);
  }

 private:
  std::string translate(std::string_view text);
  [[nodiscard]] std::string declaration(const std::string& name, Type type, const Shape& shape,
                                        const char* attributes = "") const;
  void line(std::string& to, std::string_view text, int depth) const;
  void block(const std::string& opening, const char* fortran_end, const Body& body);
  void fortran_table(const std::string& name, Type type, const Shape& shape, const Texts& items);
  std::string helpers();
  std::string fortran_file(const Header& header);
  std::string c_file(const Header& header);
  [[nodiscard]] std::string marked_for_offload() const;

  bool fortran_;
  bool float64_;
  bool offload_;
  std::string name_;
  std::set<std::string> words_;  // all identifiers so far
  std::set<std::string> table_names_;
  Texts public_names_;
  std::string tables_;
  std::string prototypes_;
  std::string procedures_;

  // Of the procedure that is being written.
  std::map<std::string, std::pair<Type, Shape>> locals_;
  std::string body_;
  int depth_ = 0;
};

}  // namespace mlp::exchange
