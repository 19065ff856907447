// The start of a graph: inputs being selected, filled, scaled, one-hot encoded and joined.
#pragma once

#include "exchange/onnx_flow.hpp"

namespace mlp::exchange {

class ColumnTracer {
 public:
  explicit ColumnTracer(const Graph& graph);

  // Whether `node` is of a kind that only this class can follow.
  static bool arranges_columns(const Node& node);

  void follow(const Node& node);
  [[nodiscard]] const Flow& flow(const std::string& value) const { return traced(value).flow; }
  // What has been done to each unit of `value`.
  [[nodiscard]] std::vector<UnitMap> maps(const std::string& value) const;

  // `network` takes the units of `value`: makes it take the graph's own columns, in their order.
  void connect(const std::string& value, Network& network) const;

 private:
  struct Unit {
    Index column = 0;
    Index category = 0;
    UnitMap map;
  };
  struct Traced {
    Flow flow;
    std::vector<Unit> units;
  };

  [[nodiscard]] const Traced& traced(const std::string& value) const;
  void store(const std::string& value, Traced result);
  [[nodiscard]] Traced join(const Node& node) const;
  [[nodiscard]] Traced select(const Node& node) const;
  Traced encode(const Node& node);
  void fill(const Traced& value, const Tensor& fills);

  const Graph& graph_;
  std::vector<Column> columns_;
  std::unordered_map<std::string, Traced> values_;
  std::unordered_map<std::string, std::string> gap_tests_;  // an IsNaN's output, and its input
  Index units_left_ = 0;
};

}  // namespace mlp::exchange
