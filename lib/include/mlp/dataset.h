/* Rows to train on, evaluate or predict. See files.h for datasets in HDF5. */
#ifndef MLP_DATASET_H
#define MLP_DATASET_H

#include <mlp/base.h>
#include <mlp/schema.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mlp_dataset mlp_dataset;

/* A dataset over the caller's arrays. Nothing is copied: they must outlive it, and their values
 * are checked each time it is used. `rows` may be 0 only for an empty share of a training group. */
MLP_API mlp_status mlp_dataset_create(mlp_type type, int64_t rows, const void *x, int64_t columns,
                                      int64_t stride, mlp_dataset **dataset);
MLP_API void mlp_dataset_free(mlp_dataset *dataset);

/* For classification: a class from 0 to classes - 1 for each row. Replaces any targets. */
MLP_API mlp_status mlp_dataset_set_labels(mlp_dataset *dataset, const int32_t *labels,
                                          int64_t classes);
/* For regression, or as 0 to 1 for each output of a classifier. Replaces any labels. */
MLP_API mlp_status mlp_dataset_set_targets(mlp_dataset *dataset, mlp_type type, const void *y,
                                           int64_t targets, int64_t stride);
/* How much each row counts in the loss: finite and not negative. */
MLP_API mlp_status mlp_dataset_set_weights(mlp_dataset *dataset, mlp_type type,
                                           const void *weights);
/* For a regression: derivatives[row][target][column] = d target / d column, without padding, to
 * train on as well. NaN marks an entry that is not known, as all by a categorical column must be.
 * Set the targets first. */
MLP_API mlp_status mlp_dataset_set_derivatives(mlp_dataset *dataset, mlp_type type,
                                               const void *derivatives, int64_t targets,
                                               int64_t columns);
/* Copies `schema`, whose counts must fit the dataset: set labels or targets first. */
MLP_API mlp_status mlp_dataset_set_schema(mlp_dataset *dataset, const mlp_schema *schema);

MLP_API int64_t mlp_dataset_rows(const mlp_dataset *dataset);
MLP_API int64_t mlp_dataset_columns(const mlp_dataset *dataset);
MLP_API int64_t mlp_dataset_classes(const mlp_dataset *dataset); /* 0 without labels */
MLP_API int64_t mlp_dataset_targets(const mlp_dataset *dataset); /* 0 without targets */
MLP_API int mlp_dataset_type(const mlp_dataset *dataset);        /* the features' mlp_type */
MLP_API int mlp_dataset_has_derivatives(const mlp_dataset *dataset);
MLP_API const mlp_schema *mlp_dataset_schema(const mlp_dataset *dataset);

/* Copies out `rows` rows from `first` on, without padding. Any of the outputs may be NULL. */
MLP_API mlp_status mlp_dataset_read(const mlp_dataset *dataset, int64_t first, int64_t rows,
                                    double *x, double *y, int32_t *labels);
MLP_API mlp_status mlp_dataset_read_derivatives(const mlp_dataset *dataset, int64_t first,
                                                int64_t rows, double *derivatives);

#ifdef __cplusplus
}
#endif
#endif
