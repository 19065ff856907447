#include "exchange/source/kernel.hpp"

#include "exchange/source/formulas.hpp"

namespace mlp::exchange {
namespace {

using fmt::to_string;

// A dense layer's outputs are padded with zero weights, so that one row's loops have no remainder.
Index padded(const Node& node) {
  if (node.kind != MLP_NODE_DENSE || node.width == 1) return node.width;
  return node.width <= 4 ? 4 : (node.width + 7) / 8 * 8;
}

// The local arrays. A node takes over one whose values are no longer needed.
struct Arrays {
  Integers sizes;
  Integers of_node;

  explicit Arrays(const Network& network) {
    Integers last_use(network.nodes.size());
    for (Index index = 0; index <= network.last(); ++index) {
      for (const Index source : network.nodes[index].sources) last_use[source] = index;
    }
    Integers busy_until;
    for (Index index = 0; index <= network.last(); ++index) {
      const Index size = padded(network.nodes[index]);
      Index array = 0;
      while (array < std::ssize(sizes) && (busy_until[array] >= index || sizes[array] != size))
        ++array;
      if (array == std::ssize(sizes)) {
        sizes.push_back(size);
        busy_until.push_back(0);
      }
      busy_until[array] = last_use[index];
      of_node.push_back(array);
    }
  }
};

// Up to four chains of sums, so that no sum waits long for the one before.
std::string sum_of(const Texts& terms) {
  const std::size_t count = std::clamp<std::size_t>(terms.size() / 4, 1, 4);
  Texts chains(count);
  for (std::size_t at = 0; at < terms.size(); ++at) {
    chains[at % count] += (at < count ? "" : " + ") + terms[at];
  }
  if (count == 4)
    return fmt::format("(({}) + ({})) + (({}) + ({}))", chains[0], chains[1], chains[2], chains[3]);
  return count == 1 ? chains[0] : fmt::format("({})", fmt::join(chains, ") + ("));
}

std::string plus(const std::string& variable, Index offset) {
  if (variable.empty()) return to_string(offset);
  return offset == 0 ? variable : fmt::format("{} + {}", variable, offset);
}

// The values of the nodes, or their tangents: their derivatives by some of the inputs.
struct Track {
  char letter;
  Index lanes;  // 0 if a unit has a single number
  bool is_tangent;

  [[nodiscard]] const char* lane() const { return lanes > 0 ? "[l]" : ""; }
};

class KernelWriter {
 public:
  KernelWriter(Code& code, const Network& network, Kernel kernel, Index lanes)
      : code_(code),
        network_(network),
        arrays_(network),
        values_{'v', kernel == Kernel::block ? lanes : 0, false},
        tangents_{'t', kernel == Kernel::jacobian ? lanes : 0, true},
        differentiates_(kernel == Kernel::jacobian) {}

  void write() {
    if (!differentiates_) return write_pass();
    code_.loop({"first", "0", to_string(network_.inputs.size()), tangents_.lanes},
               [&] { write_pass(); });
  }

 private:
  void write_pass() {
    index_ = 0;
    code_.comment("The inputs. `bad` is 0 if all is finite, and NaN otherwise.");
    const std::string bad = number(values_, "bad");
    lanes(values_, [&] { code_.add("{} = 0.0@", bad); });
    side(false);
    each(values_, network_.inputs.size(),
         [&] { code_.add("{0} = {0} + 0.0@ * {1}", bad, at(values_, 0)); });
    for (index_ = 1; index_ <= network_.last(); ++index_) write_node();
    code_.comment("The outputs.");
    index_ = network_.last();
    side(true);
    const Index outputs = network_.outputs.size();
    each(values_, outputs, [&] { code_.add("{0} = {0} + 0.0@ * {1}", bad, own(values_)); });
    // Row by row, so that compilers see that all of `y` is written, in order.
    lanes(values_, [&] {
      units(outputs, [&] { code_.add("y[{}] = {} + {}", cell(outputs), own(values_), bad); });
    });
    if (!differentiates_) return;
    each(tangents_, outputs, [&] {
      code_.unless(fmt::format("first + l >= {}", network_.inputs.size()), [&] {
        code_.add("jacobian[j * {} + first + l] = {} + bad", network_.inputs.size(),
                  own(tangents_));
      });
    });
  }

  [[nodiscard]] const Node& node() const { return network_.nodes[index_]; }
  [[nodiscard]] bool feeds_layers() const {
    return index_ < network_.last() && std::ranges::all_of(network_.nodes, [&](const Node& other) {
             return other.kind == MLP_NODE_DENSE || std::ranges::count(other.sources, index_) == 0;
           });
  }
  [[nodiscard]] std::string cell(Index width) const {
    return values_.lanes > 0 ? fmt::format("l * {} + j", width) : "j";
  }

  // A unit of a node, of the current node, and of one of its sources.
  std::string at(const Track& track, Index node, const std::string& unit = "j") {
    const Index array = arrays_.of_node[node];
    const std::string name = fmt::format("{}{}", track.letter, array);
    code_.declare(
        name, Type::real,
        track.lanes > 0 ? Shape{arrays_.sizes[array], track.lanes} : Shape{arrays_.sizes[array]});
    return fmt::format("{}[{}]{}", name, unit, track.lane());
  }
  std::string own(const Track& track, const std::string& unit = "j") {
    return at(track, index_, unit);
  }
  std::string from(const Track& track, std::size_t source = 0, const std::string& unit = "j") {
    return at(track, node().sources[source], unit);
  }
  // A variable with one number for each lane.
  std::string number(const Track& track, const std::string& name) {
    const std::string full = track.is_tangent ? name + "_slope" : name;
    code_.declare(full, Type::real, track.lanes > 0 ? Shape{track.lanes} : Shape{});
    return full + track.lane();
  }
  std::string table(const char* name, const Doubles& values, Type type = Type::real) {
    return code_.table(fmt::format("{}{}", name, index_), type, {std::ssize(values)}, values);
  }

  void lanes(const Track& track, const Code::Body& body) {
    track.lanes > 0 ? code_.loop({"l", "0", to_string(track.lanes), 1, track.lanes <= 16}, body)
                    : body();
  }
  void units(Index count, const Code::Body& body, bool rolled = false) {
    code_.loop({"j", "0", to_string(count), 1, rolled && count > 1 && count <= 16}, body);
  }
  void each(const Track& track, Index count, const Code::Body& body) {
    units(count, [&] { lanes(track, body); });
  }

  // The scaling and the transforms, in runs of columns that are treated alike.
  void side(bool is_output) {
    const Side& side = is_output ? network_.outputs : network_.inputs;
    const Type type = side.needs_float64() && !code_.float64() ? Type::wide : Type::real;
    const auto constant = [&](const char* name, const Doubles& values, double neutral) {
      if (all_equal(values, neutral)) return std::string();
      return code_.table(fmt::format("{}_{}", is_output ? "output" : "input", name), type,
                         {side.size()}, values) +
             "[j]";
    };
    Doubles gains = side.scale;
    for (double& gain : gains) gain = is_output ? gain : 1 / gain;
    const std::string gain = constant("gain", gains, 1);
    const std::string offset = constant("offset", side.offset, 0);
    const std::string centre = constant("centre", side.each(&Transform::centre), 0);
    const std::string width = constant("width", side.each(&Transform::width), 1);
    const std::string u = type == Type::wide || code_.float64() ? "u" : "a";
    const auto apply = [&](char sign, const std::string& operand) {
      if (operand.empty()) return;
      code_.add("{0} = {0} {1} {2}", u, sign, operand);
      if (differentiates_ && (sign == '*' || sign == '/'))
        code_.add("{0}_slope = {0}_slope {1} {2}", u, sign, operand);
    };
    const auto convert = [&](const char* function, const std::string& value) {
      return type == Type::wide ? fmt::format("~{}({})", function, value) : value;
    };
    const auto column = [&](const Formula& formula) {
      code_.declare(u, type);
      code_.add(
          "{} = {}", u,
          convert("widen", is_output ? own(values_) : fmt::format("x[{}]", cell(side.size()))));
      if (differentiates_) {
        code_.declare(u + "_slope", type);
        code_.add("{}_slope = {}", u, code_.literal(1, type));
      }
      is_output ? apply('*', gain) : apply('-', centre);
      is_output ? apply('+', offset) : apply('/', width);
      if (differentiates_ && !formula.value.empty())
        code_.add("u_slope = u_slope * ({})", formula.slope);
      if (!formula.value.empty()) code_.add("u = {}", formula.value);
      is_output ? apply('*', width) : apply('-', offset);
      is_output ? apply('+', centre) : apply('*', gain);
      code_.add("{} = {}", own(values_), convert("narrow", u));
      if (!differentiates_) return;
      lanes(tangents_, [&] {
        if (is_output) {
          code_.add(
              "{} = {}", own(tangents_),
              convert("narrow", fmt::format("{}_slope * {}", u, convert("widen", own(tangents_)))));
        } else {
          code_.add("{} = ~choose(first + l == j, {}, 0.0@)", own(tangents_),
                    convert("narrow", u + "_slope"));
        }
      });
    };
    if (is_output && gain.empty() && offset.empty() && !side.has_transforms()) return;
    for (Index first = 0, end = 0; first < side.size(); first = end) {
      const Transform& it = side.transforms[first];
      while (end < side.size() && side.transforms[end].kind == it.kind &&
             side.transforms[end].power == it.power)
        ++end;
      const Code::Body body = [&] { column(transform_formula(code_, it, is_output)); };
      const Loop columns{"j", to_string(first), to_string(end)};
      is_output ? code_.loop(columns, [&] { lanes(values_, body); })
                : lanes(values_, [&] { code_.loop(columns, body); });
    }
  }

  void write_node() {
    constexpr std::array kKinds{
        "input",           "dense",  "activation",  "add",        "multiply",
        "scale and shift", "select", "concatenate", "layer norm", "mean of the members"};
    const Function& activation = node().activation;
    code_.comment(fmt::format("Node {}: {}, {} wide{}.", index_, kKinds.at(node().kind),
                              node().width,
                              activation == Function{} ? "" : ", " + activation.text()));
    combine(values_);
    if (differentiates_) combine(tangents_);
    if (activation.name == "softmax") return softmax();
    if (activation == Function{}) return;
    const bool whole_vectors = values_.lanes == 0 && !differentiates_;
    units(
        whole_vectors ? padded(node()) : node().width,
        [&] {
          lanes(values_, [&] {
            code_.add("a = {}", own(values_));
            const Formula formula = activation_formula(code_, activation, feeds_layers());
            code_.add("{} = {}", own(values_), formula.value);
            if (!differentiates_) return;
            code_.add("slope = {}", formula.slope);
            lanes(tangents_, [&] { code_.add("{0} = slope * {0}", own(tangents_)); });
          });
        },
        whole_vectors);
  }

  // A node before its activation. A linear one treats tangents as values, without its bias.
  void combine(const Track& track) {
    const auto assign = [&](const std::string& value) {
      each(track, node().width, [&] { code_.add("{} = {}", own(track), value); });
    };
    switch (node().kind) {
      case MLP_NODE_DENSE: return track.lanes > 0 ? dense_in_lanes(track) : dense_row();
      case MLP_NODE_LAYER_NORM: return layer_norm(track);
      case MLP_NODE_ADD:
        if (node().constant == 1) return assign(from(track) + " + " + from(track, 1));
        return assign(fmt::format("{} * {} + {}", code_.literal(node().constant), from(track, 1),
                                  from(track)));
      case MLP_NODE_MULTIPLY:
        return assign(
            fmt::format("{} * {}", from(track), from(values_, 1)) +
            (track.is_tangent ? fmt::format(" + {} * {}", from(values_), from(track, 1)) : ""));
      case MLP_NODE_AFFINE: return assign(with_gain_and_bias(track, from(track)));
      case MLP_NODE_SELECT: {
        const Doubles columns(node().columns.begin(), node().columns.end());
        return each(track, node().width, [&] {
          code_.declare("i", Type::integer);
          code_.add("i = {}[j]", table("columns", columns, Type::integer));
          code_.add("{} = {}", own(track), from(track, 0, "i"));
        });
      }
      case MLP_NODE_CONCATENATE:
        for (Index first = 0; const Index source : node().sources) {
          const Index width = network_.nodes[source].width;
          each(track, width,
               [&] { code_.add("{} = {}", own(track, plus("j", first)), at(track, source)); });
          first += width;
        }
        return;
      case MLP_NODE_MEAN:
        assign(from(track));
        for (std::size_t member = 1; member < node().sources.size(); ++member) {
          assign(own(track) + " + " + from(track, member));
        }
        return assign(own(track) + " / " +
                      code_.literal(static_cast<double>(node().sources.size())));
      default: return assign(from(track));
    }
  }

  std::string with_gain_and_bias(const Track& track, const std::string& value) {
    const std::string scaled = fmt::format("{}[j] * {}", table("gain", node().gain), value);
    return track.is_tangent ? scaled
                            : fmt::format("{} + {}[j]", scaled, table("bias", node().bias));
  }

  // The weights by inputs, as (inputs, padded outputs), and the bias.
  std::pair<std::string, std::string> dense_tables() {
    const Index inputs = node().weight.shape[1];
    Doubles weights = transpose(node().weight, {1, 0}).numbers();
    Doubles bias = node().bias;
    bias.resize(padded(node()));
    Doubles rows(inputs * padded(node()));
    for (Index input = 0; input < inputs; ++input) {
      std::copy_n(&weights[input * node().width], node().width, &rows[input * padded(node())]);
    }
    return {
        code_.table(fmt::format("weight{}", index_), Type::real, {inputs, padded(node())}, rows),
        table("bias", bias)};
  }

  // A wide layer has enough sums to keep the processor busy; a narrow one needs long statements.
  void dense_row() {
    const auto tables = dense_tables();
    const Index inputs = node().weight.shape[1];
    if (node().width == 1 && inputs % 8 == 0) return dot_product(tables.first, tables.second);
    const Index chunk = inputs > 16 && node().width > 24 ? 4 : 16;
    const auto accumulate = [&](const std::string& start, const std::string& first, Index count) {
      Texts terms{start};
      for (Index next = 0; next < count; ++next) {
        terms.push_back(fmt::format("{}[{}][j] * {}", tables.first, plus(first, next),
                                    from(values_, 0, plus(first, next))));
      }
      units(
          padded(node()), [&] { code_.add("{} = {}", own(values_), sum_of(terms)); }, true);
    };
    const Index head = (inputs - 1) % chunk + 1;
    accumulate(tables.second + "[j]", "", head);
    if (head == inputs) return;
    code_.loop({"i", to_string(head), to_string(inputs), chunk},
               [&] { accumulate(own(values_), "i", chunk); });
  }

  // With a single unit, the lanes run along the inputs instead.
  void dot_product(const std::string& weight, const std::string& bias) {
    code_.declare("part", Type::real, {8});
    const auto term = [&](const std::string& input) {
      return fmt::format("{}[{}][0] * {}", weight, input, from(values_, 0, input));
    };
    units(
        8, [&] { code_.add("part[j] = {}", term("j")); }, true);
    if (const Index inputs = node().weight.shape[1]; inputs > 8) {
      code_.loop({"i", "8", to_string(inputs), 8}, [&] {
        units(
            8, [&] { code_.add("part[j] = part[j] + {}", term("i + j")); }, true);
      });
    }
    units(
        4, [&] { code_.add("part[j] = part[j] + part[j + 4]"); }, true);
    code_.add("{} = {}[0] + ((part[0] + part[2]) + (part[1] + part[3]))", own(values_, "0"), bias);
  }

  // The sums of 256 bytes stay in registers while the inputs pass.
  void dense_in_lanes(const Track& track) {
    const auto tables = dense_tables();
    const auto tile = [&](const std::string& first, Index count) {
      const auto for_sums = [&](auto write) {
        lanes(track, [&] {
          for (Index next = 0; next < count; ++next)
            write(number(track, fmt::format("sum{}", next)), plus(first, next));
        });
      };
      for_sums([&](const std::string& sum, const std::string& unit) {
        code_.add("{} = {}", sum,
                  track.is_tangent ? "0.0@" : fmt::format("{}[{}]", tables.second, unit));
      });
      code_.loop({"i", "0", to_string(node().weight.shape[1]), 1, true}, [&] {
        for_sums([&](const std::string& sum, const std::string& unit) {
          code_.add("{0} = {0} + {1}[i][{2}] * {3}", sum, tables.first, unit, from(track, 0, "i"));
        });
      });
      for_sums([&](const std::string& sum, const std::string& unit) {
        code_.add("{} = {}", own(track, unit), sum);
      });
    };
    const Index count = std::clamp<Index>((code_.float64() ? 32 : 64) / track.lanes, 1, 4);
    const Index rest = node().width % count;
    if (rest < node().width)
      code_.loop({"j", "0", to_string(node().width - rest), count}, [&] { tile("j", count); });
    if (rest > 0) tile(to_string(node().width - rest), rest);
  }

  // Sets a variable to the sum or the mean of `term` over the node's units, and returns it.
  std::string total(const Track& track, const std::string& name, const std::string& term,
                    bool averages) {
    std::string sum = number(track, name);
    lanes(track, [&] { code_.add("{} = 0.0@", sum); });
    each(track, node().width, [&] { code_.add("{0} = {0} + {1}", sum, term); });
    if (averages)
      lanes(track, [&] {
        code_.add("{0} = {0} / {1}", sum, code_.literal(static_cast<double>(node().width)));
      });
    return sum;
  }

  void layer_norm(const Track& track) {
    const auto centred = [&](const Track& which) {
      return fmt::format("({} - {})", from(which), number(which, "mean"));
    };
    total(track, "mean", from(track), true);
    const std::string moment =
        total(track, "moment", centred(values_) + " * " + centred(track), true);
    const std::string gain = number(values_, "gain");
    if (!track.is_tangent) {
      lanes(track, [&] {
        code_.add("{} = 1.0@ / sqrt@({} + {})", gain, moment, code_.literal(node().constant));
      });
    }
    const std::string change = track.is_tangent
                                   ? fmt::format("({0} - {1} * {2} * {2} * {3})", centred(track),
                                                 centred(values_), gain, moment)
                                   : centred(track);
    each(track, node().width, [&] {
      code_.add("{} = {}", own(track),
                with_gain_and_bias(track, fmt::format("({} * {})", gain, change)));
    });
  }

  void softmax() {
    const Index width = node().width;
    const std::string peak = number(values_, "peak");
    const std::string value = own(values_);
    lanes(values_, [&] { code_.add("{} = {}", peak, own(values_, "0")); });
    each(values_, width, [&] { code_.add("{0} = ~choose({1} > {0}, {1}, {0})", peak, value); });
    each(values_, width, [&] {
      code_.add("a = {} - {}", value, peak);
      code_.add("{} = {}", value, activation_formula(code_, {"exp"}, false).value);
    });
    const std::string sum = total(values_, "total", value, false);
    each(values_, width, [&] { code_.add("{0} = {0} / {1}", value, sum); });
    if (!differentiates_) return;
    const std::string mean = total(tangents_, "total", value + " * " + own(tangents_), false);
    each(tangents_, width,
         [&] { code_.add("{0} = {1} * ({0} - {2})", own(tangents_), value, mean); });
  }

  Code& code_;
  const Network& network_;
  Arrays arrays_;
  Track values_;
  Track tangents_;
  bool differentiates_;
  Index index_ = 0;  // of the node that is being written
};

}  // namespace

Index stack_values(const Network& network) {
  Index total = 0;
  for (const Index size : Arrays(network).sizes) total += size;
  return total;
}

void write_kernel(Code& code, const Network& network, Kernel kernel, Index lanes) {
  KernelWriter(code, network, kernel, lanes).write();
}

}  // namespace mlp::exchange
