/* Models from ONNX and Keras files, and to ONNX, C and Fortran. Link libmlp_exchange.
 * docs/exchange.md says what is imported, and what the exported files hold. */
#ifndef MLP_EXCHANGE_H
#define MLP_EXCHANGE_H

#include <mlp/mlp.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bits of a `flags` argument, besides MLP_FILE_FORCE. */
enum {
  MLP_IMPORT_PROBABILITIES = 256, /* end with a softmax or sigmoid, though the source does not */
  MLP_EXPORT_OFFLOAD = 512        /* mark source code for OpenMP and OpenACC devices */
};

/* Reads an .onnx, .keras or Keras .h5 file. Its content decides the format, not its name. */
MLP_API mlp_status mlp_import(const char *path, mlp_model **model);
/* The same, with what the file may not say. `task` is a value of that option. The names of the
 * columns, targets and classes in `names` replace the file's, for each list that is not empty.
 * Either may be NULL. */
MLP_API mlp_status mlp_import_as(const char *path, const char *task, const mlp_schema *names,
                                 int flags, mlp_model **model);
/* Of the calling thread's latest import: 1 if nothing said whether the outputs are values or class
 * scores; and each file that held weights besides the model's own, or NULL past the last. */
MLP_API int mlp_import_has_guessed_task(void);
MLP_API const char *mlp_import_data_file(int64_t index);

/* Writes C if `path` ends in .c or .cpp, Fortran if it ends in .f90 or .F90, and otherwise ONNX.
 * The write is atomic. Without MLP_FILE_FORCE it replaces only an earlier export of the same
 * format. */
MLP_API mlp_status mlp_export(const mlp_model *model, const char *path, int flags);
/* The bytes that belong in the file `path`, which is not touched. Release them with mlp_free.
 * `precision` is "float32", "float64", or NULL for the usual one: in source code it is that of all
 * arithmetic, and in ONNX that of the input and the output. */
MLP_API mlp_status mlp_export_memory(const mlp_model *model, const char *path,
                                     const char *precision, int flags, void **bytes, size_t *size);
/* How to call what the calling thread exported last, in a few lines of text. */
MLP_API const char *mlp_export_summary(void);

#ifdef __cplusplus
}
#endif
#endif
