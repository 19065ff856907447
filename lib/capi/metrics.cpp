#include "train/metrics.hpp"

#include "capi/arrays.hpp"

using namespace mlp;
using namespace mlp::capi;

struct mlp_metrics : train::Metrics {
  explicit mlp_metrics(train::Metrics metrics) : Metrics(std::move(metrics)) {}
};

mlp_status mlp_evaluate(const mlp_model* model, const mlp_dataset* dataset, int threads,
                        mlp_metrics** metrics) {
  const mlp_status status = create(metrics, [&] {
    return train::Metrics(deref(model, "model"), deref(dataset, "dataset"),
                          checked_threads(threads));
  });
  return status != MLP_OK
             ? status
             : guarded([&] { return status_for((*metrics)->skipped_rows(), dataset->rows.count); });
}

void mlp_metrics_free(mlp_metrics* metrics) { delete metrics; }

mlp_status mlp_metrics_get(const mlp_metrics* metrics, const char* name, int64_t index,
                           double* value) {
  return guarded([&] {
    deref(value, "value") = deref(metrics, "metrics").get(non_null(name, "name"), index);
  });
}

mlp_status mlp_metrics_confusion(const mlp_metrics* metrics, int64_t* counts, int64_t classes) {
  return guarded([&] { deref(metrics, "metrics").confusion(non_null(counts, "counts"), classes); });
}
