// One self-contained HTML page about a model. Failures throw client::Error.
#pragma once

#include <mlp/mlp.h>

#include <string>
#include <vector>

namespace mlp::report {

struct Subject {
  const mlp_model* model = nullptr;
  std::string model_name;
  std::string network;                          // its shape, in words
  std::vector<std::vector<std::string>> nodes;  // under a heading; empty for a chain
  std::string transforms;                       // in words
  std::string run;                              // how its training ended, in words
  std::vector<std::string> outcomes;            // the name of each class, or else of each output
  const mlp_dataset* data = nullptr;            // rows with labels or targets, or null
  std::string data_name;
  int threads = 0;
};

std::string render(const Subject& subject);

struct Figure {
  const char* name;  // for mlp_metrics_get
  const char* title;
};
// The figures that are worth showing for a regression on `data`.
std::vector<Figure> regression_figures(const mlp_metrics* metrics, const mlp_dataset* data);

}  // namespace mlp::report
