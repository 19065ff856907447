/* HDF5 files: checkpoints, datasets, and other people's arrays. docs/formats.md has the layouts.
 *
 * Every file is checksummed and replaced atomically: after a failure or a crash the previous one is
 * whole. An HDF5 file of another kind is never replaced without MLP_FILE_FORCE, and nor does HDF5
 * replace any other file, unless that is empty or named .h5 or .hdf5. */
#ifndef MLP_FILES_H
#define MLP_FILES_H

#include <mlp/base.h>
#include <mlp/dataset.h>
#include <mlp/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bits of a `flags` argument. */
enum {
  MLP_FILE_FORCE = 1,          /* replace a file of another kind */
  MLP_FILE_ALLOW_EXTERNAL = 2, /* follow external links, external storage and virtual datasets */
  MLP_FILE_JACOBIAN = 4,       /* predictions: with /jacobian */
  MLP_FILE_HESSIAN = 8         /* predictions: with /hessian */
};

typedef enum mlp_file_kind {
  MLP_KIND_OTHER = 0, /* not HDF5 */
  MLP_KIND_MODEL = 1,
  MLP_KIND_DATASET = 2,
  MLP_KIND_PREDICTIONS = 3,
  MLP_KIND_FOREIGN_HDF5 = 4
} mlp_file_kind;

/* Reads nothing from a pipe or a device: those are MLP_KIND_OTHER. */
MLP_API mlp_status mlp_file_identify(const char *path, mlp_file_kind *kind);
/* Fails now if writing a file of `kind` to `path` would be refused later. */
MLP_API mlp_status mlp_file_check_output(const char *path, mlp_file_kind kind, int flags);

/* Atomic output of any other file: `path` changes only at the commit. Freeing an uncommitted
 * output discards it. */
typedef struct mlp_output mlp_output;
MLP_API mlp_status mlp_output_open(const char *path, int flags, mlp_output **output);
MLP_API mlp_status mlp_output_write(mlp_output *output, const void *bytes, size_t size);
MLP_API mlp_status mlp_output_commit(mlp_output *output);
MLP_API void mlp_output_free(mlp_output *output);

/* A checkpoint: the model, its settings and history, and the state to resume from. Weights that
 * are not finite are refused. */
MLP_API mlp_status mlp_model_save(const mlp_model *model, const char *path);
MLP_API mlp_status mlp_model_save_ex(const mlp_model *model, const char *path, int flags);
MLP_API mlp_status mlp_model_load(const char *path, mlp_model **model);
/* The same bytes as the file, so that one rank can read a model and broadcast it. Release `*bytes`
 * with mlp_free. */
MLP_API mlp_status mlp_model_save_memory(const mlp_model *model, void **bytes, size_t *size);
MLP_API mlp_status mlp_model_load_memory(const void *bytes, size_t size, mlp_model **model);

MLP_API mlp_status mlp_dataset_save(const mlp_dataset *dataset, const char *path, int flags);
/* All rows: in memory if they fit the default budget, half of the machine's memory. */
MLP_API mlp_status mlp_dataset_load(const char *path, mlp_dataset **dataset);
/* Share `share` of `shares` nearly equal runs of rows. If they take more than `memory_budget`
 * bytes (0: the default), they stay in the file and are streamed within that budget. */
MLP_API mlp_status mlp_dataset_open(const char *path, int64_t memory_budget, int share, int shares,
                                    mlp_dataset **dataset);

/* Any HDF5 file (NetCDF-4 and MATLAB 7.3 included) as named arrays. */
typedef struct mlp_archive mlp_archive;
typedef struct mlp_array mlp_array;

MLP_API mlp_status mlp_archive_open(const char *path, int flags, mlp_archive **archive);
/* `bytes` must outlive the archive. */
MLP_API mlp_status mlp_archive_open_memory(const void *bytes, size_t size, mlp_archive **archive);
MLP_API void mlp_archive_free(mlp_archive *archive);
MLP_API int64_t mlp_archive_arrays(const mlp_archive *archive);
MLP_API const char *mlp_archive_array_name(const mlp_archive *archive, int64_t index);
/* Shape and stored type, such as "50 x 64 x 64 x 3 uint8". */
MLP_API const char *mlp_archive_array_summary(const mlp_archive *archive, int64_t index);
/* Reads an array as its author meant it: NetCDF packing undone, declared missing values as NaN,
 * MATLAB's transposition undone. Numbers get the narrowest mlp_type that holds the stored type. */
MLP_API mlp_status mlp_archive_read(const mlp_archive *archive, const char *name,
                                    mlp_array **array);
/* Reads an attribute of a group or an array. If there is none, `*array` is NULL with MLP_OK. */
MLP_API mlp_status mlp_archive_read_attribute(const mlp_archive *archive, const char *object,
                                              const char *name, mlp_array **array);

MLP_API void mlp_array_free(mlp_array *array);
MLP_API int mlp_array_rank(const mlp_array *array);
MLP_API int64_t mlp_array_extent(const mlp_array *array, int dimension);
MLP_API int64_t mlp_array_size(const mlp_array *array);
MLP_API int mlp_array_type(const mlp_array *array);         /* an mlp_type, or 0 for text */
MLP_API const void *mlp_array_data(const mlp_array *array); /* row-major; NULL for text */
MLP_API const char *mlp_array_text(const mlp_array *array, int64_t index);

/* Writes what mlp_predict_dataset gives for all rows, with the model's target and class names,
 * and an ensemble's spread.
 * `nan_rows` (may be NULL) gets the count of rows without a prediction. If there are any, the file
 * is written and the status is MLP_NAN_ROWS. */
MLP_API mlp_status mlp_predictions_save(const mlp_model *model, const mlp_dataset *dataset,
                                        const char *path, int flags, int threads,
                                        int64_t *nan_rows);

#ifdef __cplusplus
}
#endif
#endif
