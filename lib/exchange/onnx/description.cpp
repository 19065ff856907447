#include "exchange/onnx/description.hpp"

#include <nlohmann/json.hpp>
#include <span>
#include <utility>

namespace mlp::exchange {
namespace {

using nlohmann::json;

// The graph fills a gap in a column of categories with the one-hot form of one of them.
std::optional<double> fill_of(const Column& column, std::span<const Column> inputs) {
  if (column.categories.empty()) return inputs.front().fill;
  const auto hot = std::ranges::find(inputs, 1.0, &Column::fill);
  return hot == inputs.end() ? std::nullopt : std::optional<double>(hot - inputs.begin());
}

}  // namespace

std::string describe(const Network& network) {
  json columns = json::array();
  for (const Column& column : network.columns) {
    columns.push_back({{"name", column.name}, {"categories", column.categories}});
  }
  json description{{"task", network.task},       {"loss", network.loss},
                   {"columns", columns},         {"targets", network.targets},
                   {"classes", network.classes}, {"notes", network.notes}};
  if (network.loss == "huber") description["huber_delta"] = network.huber_delta;
  return description.dump(-1, ' ', false, json::error_handler_t::replace);
}

void apply_description(const std::string& description, Network& network) try {
  const json root = json::parse(description);
  root.at("task").get_to(network.task);
  root.at("loss").get_to(network.loss);
  network.huber_delta = root.value("huber_delta", 1.0);
  root.at("targets").get_to(network.targets);
  root.at("classes").get_to(network.classes);
  root.at("notes").get_to(network.notes);
  if (root.at("columns").empty()) return;

  std::vector<Column> inputs = std::exchange(network.columns, {});
  inputs.resize(network.inputs.size());
  std::span<const Column> rest = inputs;
  for (const json& entry : root.at("columns")) {
    Column& column = network.columns.emplace_back();
    entry.at("name").get_to(column.name);
    entry.at("categories").get_to(column.categories);
    if (column.inputs() > std::ssize(rest)) {
      fail(MLP_ERROR_FORMAT, "its metadata has more columns than the graph has inputs");
    }
    column.fill = fill_of(column, rest.first(column.inputs()));
    rest = rest.subspan(column.inputs());
  }
} catch (const json::exception& error) {
  fail(MLP_ERROR_FORMAT, "its metadata is damaged: {}", error.what());
}

}  // namespace mlp::exchange
