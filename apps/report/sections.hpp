// The parts of the page.
#pragma once

#include <cmath>
#include <functional>

#include "client/client.hpp"
#include "report/html.hpp"
#include "report/report.hpp"

namespace mlp::report {

// The most rows that a table of classes or outputs has.
constexpr Index kMaxTableRows = 1000;

class Scores {
 public:
  explicit Scores(const Subject& subject);
  [[nodiscard]] double get(const char* name, Index index = MLP_OVERALL) const;
  [[nodiscard]] std::string count(const char* name, Index index = MLP_OVERALL) const {
    return grouped(std::llround(get(name, index)));
  }
  [[nodiscard]] const mlp_metrics* handle() const { return metrics_.get(); }

 private:
  client::Metrics metrics_;
};

// A table with a row for each class or output, folded away if it is long.
Html outcome_table(const Row& heading, Index count, const std::function<Row(Index)>& row);

Html training_section(const Subject& subject);
Html classifier_fit(const Subject& subject, const Scores& scores);
Html regression_fit(const Subject& subject, const Scores& scores);

}  // namespace mlp::report
