/* Statuses, element types, aligned memory and facts about the build. */
#ifndef MLP_BASE_H
#define MLP_BASE_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define MLP_API __attribute__((visibility("default")))
#else
#define MLP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers never change. */
typedef enum mlp_status {
  MLP_OK = 0,
  MLP_ERROR_ARGUMENT = 1, /* a null pointer, a bad size, an unknown option or value */
  MLP_ERROR_DATA = 2,     /* rows that do not fit the model: a width, a label, a NaN */
  MLP_ERROR_FILE = 3,     /* a file cannot be opened, read or written */
  MLP_ERROR_FORMAT = 4,   /* a file is damaged, of another kind or of a newer version */
  MLP_ERROR_LIMIT = 5,    /* input is past a stated limit */
  MLP_ERROR_MEMORY = 6,
  MLP_ERROR_DIVERGED = 7, /* the loss blew up; the model keeps its last sound weights */
  MLP_ERROR_GROUP = 8,    /* another process of the training group failed */
  MLP_ERROR_INTERNAL = 9,
  /* After these three the call's results are there to use. */
  MLP_NOT_CONVERGED = 10, /* the epoch limit came before the tolerance that was asked for */
  MLP_STOPPED = 11,       /* a callback or mlp_trainer_request_stop ended the run */
  MLP_NAN_ROWS = 12       /* some rows had no finite prediction and came out as NaN */
} mlp_status;

typedef enum mlp_type { MLP_UINT8 = 1, MLP_FLOAT32 = 2, MLP_FLOAT64 = 3 } mlp_type;

/* Limits. A call past one gives MLP_ERROR_LIMIT. */
enum {
  MLP_MAX_LAYERS = 1024,
  MLP_MAX_NODES = 8192,         /* of a graph */
  MLP_MAX_WIDTH = 1 << 24,      /* units in a layer; also columns, and classes */
  MLP_MAX_CATEGORIES = 1 << 16, /* in one column */
  MLP_MAX_THREADS = 1024,
  MLP_MAX_ROWS = 0x7fffffff,      /* in one process's dataset, or in one call */
  MLP_MAX_PARAMETERS = 0x7fffffff /* weights and biases of a model */
};

/* The message of the calling thread's latest status other than MLP_OK. Never NULL. */
MLP_API const char *mlp_last_error(void);

/* Sets that message and returns `status`, for libraries built on libmlp. */
MLP_API mlp_status mlp_set_error(mlp_status status, const char *message);

/* Memory on a 64-byte boundary, or NULL. */
MLP_API void *mlp_alloc(size_t bytes);
MLP_API void mlp_free(void *memory);

/* "major.minor.patch" */
MLP_API const char *mlp_version(void);

/* A fact about this process, or NULL for an unknown `name`:
 *   "simd"            instruction set of libmlp's own kernels, such as "AVX3" (AVX-512) or "AVX2"
 *   "blas"            OpenBLAS's version and build options
 *   "blas_core"       the kernels that OpenBLAS chose
 *   "blas_threading"  "openmp", "pthread" or "serial"
 *   "blas_advice"     how to mend an OpenBLAS that is slower than it could be; else empty
 *   "threads"         the thread count used by default
 *   "memory_budget"   the bytes of a dataset file that are held in memory by default
 * The text lasts until the thread's next call of this function. */
MLP_API const char *mlp_system_info(const char *name);

/* Measures the float32 fused multiply-add limit of `threads` threads (0: the default count), in
 * GFLOP/s. Takes about 50 ms. */
MLP_API mlp_status mlp_measure_peak(int threads, double *gflops);

#ifdef __cplusplus
}
#endif
#endif
