/* Training. Separate models may train at once; one model has one user while it trains. */
#ifndef MLP_TRAIN_H
#define MLP_TRAIN_H

#include <mlp/base.h>
#include <mlp/dataset.h>
#include <mlp/model.h>
#include <mlp/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Creates a model for `dataset` and fits it. `*model` is set for MLP_OK and MLP_NOT_CONVERGED, and
 * is NULL otherwise. */
MLP_API mlp_status mlp_train(const mlp_dataset *dataset, const mlp_options *options,
                             mlp_model **model);

/* For cross-validation: deals the rows of `dataset` into `folds` folds at random, each class
 * evenly, and copies fold `fold` to `*held_out` and the rest to `*training`. The same `seed` deals
 * the same folds. A dataset that is streamed from its file is refused. */
MLP_API mlp_status mlp_dataset_fold(const mlp_dataset *dataset, int64_t fold, int64_t folds,
                                    int64_t seed, mlp_dataset **training, mlp_dataset **held_out);

/* Working memory and callbacks for training one model, which must outlive it. The optimizer's
 * state lives in the model and is saved with it. */
typedef struct mlp_trainer mlp_trainer;

/* The trainer's settings are the model's with `options` laid over them; those that shape the
 * network cannot change. The model records the settings of the trainer that was made or used last.
 */
MLP_API mlp_status mlp_trainer_create(mlp_model *model, const mlp_options *options,
                                      mlp_trainer **trainer);
MLP_API void mlp_trainer_free(mlp_trainer *trainer);

/* Changes one of this trainer's options, such as "lr": between steps, or in a callback of a run,
 * where it takes effect from the next epoch. What a run is built on, such as its batch, optimizer
 * or validation rows, cannot change while it lasts. */
MLP_API mlp_status mlp_trainer_set_option(mlp_trainer *trainer, const char *name,
                                          const char *value);

/* Starts a run from the model's present weights, after trials for the options that are "auto". With
 * `validation` NULL, the option "validation" holds rows out of `dataset`. However the run ends, the
 * model has its best weights under early stopping, and otherwise its latest sound ones. */
MLP_API mlp_status mlp_trainer_fit(mlp_trainer *trainer, const mlp_dataset *dataset,
                                   const mlp_dataset *validation);
/* Continues the model's latest run, on the same data, up to "epochs" epochs in all. With the same
 * settings and thread count the result is bit-identical to an uninterrupted run's. */
MLP_API mlp_status mlp_trainer_resume(mlp_trainer *trainer, const mlp_dataset *dataset,
                                      const mlp_dataset *validation);

/* Callbacks run on the calling thread and may save or use the model. A result other than 0 stops
 * the run with MLP_STOPPED. `epoch` counts from 1; `validation_loss` is NaN if there is none. */
typedef int (*mlp_epoch_callback)(void *user, int64_t epoch, double loss, double validation_loss);
/* Called within long epochs, several times a second, with the mean loss of the epoch so far; and
 * between the trials of "auto", with epoch 0 and the best held-out loss so far. */
typedef int (*mlp_progress_callback)(void *user, int64_t epoch, double fraction, double loss);
MLP_API mlp_status mlp_trainer_on_epoch(mlp_trainer *trainer, mlp_epoch_callback callback,
                                        void *user);
MLP_API mlp_status mlp_trainer_on_progress(mlp_trainer *trainer, mlp_progress_callback callback,
                                           void *user);

/* Saves the model to `path` after every `epochs` epochs, and when a run ends or is stopped. NULL
 * turns this off. In a group only rank 0 writes. */
MLP_API mlp_status mlp_trainer_set_checkpoint(mlp_trainer *trainer, const char *path,
                                              int64_t epochs);

/* Makes the run return MLP_STOPPED within a fraction of a second, ready to resume; "lm" first
 * ends a factorization. Safe in a signal handler and from any thread. */
MLP_API void mlp_trainer_request_stop(mlp_trainer *trainer);

/* A figure of the current or latest fit or resume, over the whole group; NaN for an unknown name:
 *   "training_rows", "validation_rows"
 *   "samples", "seconds"   rows trained on, and the time that took, shuffle and gather included
 *   "samples_per_second"
 *   "trials"               that "auto" has made */
MLP_API double mlp_trainer_statistic(const mlp_trainer *trainer, const char *name);

/* In words, how the engine runs the latest batch size: the split among threads, and the kernels of
 * each layer. Empty before any training. */
MLP_API const char *mlp_trainer_plan(const mlp_trainer *trainer);

/* One optimizer step on all rows of `batch`, at the rate "lr". A model that has no scaling yet
 * takes one from the first 256 rows that it steps on. `loss` (may be NULL) gets the mean loss
 * before the step. Row weights count as given. There is no schedule, and only a loss that is not
 * finite is an error: watch it as you would your own. */
MLP_API mlp_status mlp_trainer_step(mlp_trainer *trainer, const mlp_dataset *batch, double *loss);
/* The same on plain arrays. */
MLP_API mlp_status mlp_trainer_step_targets(mlp_trainer *trainer, mlp_type type, int64_t rows,
                                            const void *x, int64_t inputs, const void *y,
                                            int64_t outputs, double *loss);
MLP_API mlp_status mlp_trainer_step_labels(mlp_trainer *trainer, mlp_type type, int64_t rows,
                                           const void *x, int64_t inputs, const int32_t *labels,
                                           double *loss);
/* Fits the model's scaling to `sample`, as a first fit would. Call it before stepping if the first
 * batches are not typical. */
MLP_API mlp_status mlp_trainer_fit_scaling(mlp_trainer *trainer, const mlp_dataset *sample);

/* For the host's own optimizer: the mean loss over `batch` plus the L2 penalty, and its gradient in
 * the order of mlp_model_get_parameters. No dropout, no clipping, and the model does not change. */
MLP_API mlp_status mlp_trainer_gradient(mlp_trainer *trainer, const mlp_dataset *batch,
                                        double *loss, float *gradient, int64_t count);
MLP_API mlp_status mlp_trainer_gradient_f64(mlp_trainer *trainer, const mlp_dataset *batch,
                                            double *loss, double *gradient, int64_t count);

/* For the host's own loss L. Adds dL/d parameters, summed over `rows` rows, to a total that the
 * trainer keeps in float64. dy[row][output] is dL/d prediction, and djacobian[row][output][input]
 * is dL/d jacobian; either may be NULL. All arrays have `type` and the user's units, and their
 * scale does not affect the accuracy. This call is local, even in a group. */
MLP_API mlp_status mlp_trainer_accumulate(mlp_trainer *trainer, mlp_type type, int64_t rows,
                                          const void *x, int64_t inputs, const void *dy,
                                          int64_t outputs, const void *djacobian);
/* Each of these two sums that total over the group, uses it and clears it. The first returns it, in
 * the order of mlp_model_get_parameters. The second takes one optimizer step on it, with "l2",
 * "weight_decay" and "clip". */
MLP_API mlp_status mlp_trainer_take_gradient(mlp_trainer *trainer, double *gradient, int64_t count);
MLP_API mlp_status mlp_trainer_apply_gradient(mlp_trainer *trainer);

/* Data-parallel training: each of `size` processes holds its own rows, and all make the same
 * calls. "batch" is the group's total. <mlp/mpi.h> sets this up for a communicator.
 *
 * `reduce` combines `count` values of MLP_FLOAT32 or MLP_FLOAT64 over the group, in place, with the
 * same result everywhere, and returns 0 on success. It runs on the calling thread. */
typedef enum mlp_reduction { MLP_SUM = 0, MLP_MAX = 1 } mlp_reduction;
typedef int (*mlp_reduce_callback)(void *user, void *values, int64_t count, mlp_type type,
                                   mlp_reduction reduction);
MLP_API mlp_status mlp_trainer_set_group(mlp_trainer *trainer, int rank, int size,
                                         mlp_reduce_callback reduce, void *user);

/* Runs `phase` on each process of such a group, and returns its status. If it returns an error on
 * some, the others get MLP_ERROR_GROUP from this call, or from the collective call of libmlp that
 * they have reached inside it. `phase` must return an error as soon as such a call fails. */
typedef mlp_status (*mlp_phase_callback)(void *context);
MLP_API mlp_status mlp_group_run(int rank, int size, mlp_reduce_callback reduce, void *user,
                                 mlp_phase_callback phase, void *context);

#ifdef __cplusplus
}
#endif
#endif
