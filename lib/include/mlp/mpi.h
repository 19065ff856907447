/* Data-parallel training on an MPI communicator. Link libmlp_mpi.
 *
 * Every call is collective: all ranks of `comm` make it, from a thread that may call MPI. If it
 * fails on some ranks it fails on all: the others get MLP_ERROR_GROUP, and a message with the first
 * such rank and its cause. Only collectives are used, so the host's own messages are safe. */
#ifndef MLP_MPI_H
#define MLP_MPI_H

#include <mlp/mlp.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the outcome of a local call collective, as in mlp_mpi_agree(comm, mlp_dataset_create(...)).
 * Returns `status` unless it is no error and another rank's is one. */
MLP_API mlp_status mlp_mpi_agree(MPI_Comm comm, mlp_status status);

/* Each rank reads only its own share of the rows, which may be empty. `memory_budget` is per rank,
 * as for mlp_dataset_open; with 0, the ranks of a machine divide the default among themselves. */
MLP_API mlp_status mlp_mpi_dataset_open(MPI_Comm comm, const char *path, int64_t memory_budget,
                                        mlp_dataset **dataset);

/* Rank `root` passes a model in `*model`, and every other rank receives a new copy there. */
MLP_API mlp_status mlp_mpi_model_broadcast(MPI_Comm comm, int root, mlp_model **model);
/* Only rank 0 touches the file. */
MLP_API mlp_status mlp_mpi_model_load(MPI_Comm comm, const char *path, mlp_model **model);
MLP_API mlp_status mlp_mpi_model_save(MPI_Comm comm, const mlp_model *model, const char *path);

/* mlp_train over the rows of all ranks. Each rank gets the same model. "batch" is the total. */
MLP_API mlp_status mlp_mpi_train(MPI_Comm comm, const mlp_dataset *share,
                                 const mlp_options *options, mlp_model **model);
/* A trainer whose fits, resumes, steps and gradients are collective, each rank giving its own rows.
 * `comm` must outlive it. */
MLP_API mlp_status mlp_mpi_trainer_create(MPI_Comm comm, mlp_model *model,
                                          const mlp_options *options, mlp_trainer **trainer);

/* The same for a Fortran handle of a communicator. */
MLP_API mlp_status mlp_mpi_agree_f(MPI_Fint comm, mlp_status status);
MLP_API mlp_status mlp_mpi_dataset_open_f(MPI_Fint comm, const char *path, int64_t memory_budget,
                                          mlp_dataset **dataset);
MLP_API mlp_status mlp_mpi_model_broadcast_f(MPI_Fint comm, int root, mlp_model **model);
MLP_API mlp_status mlp_mpi_model_load_f(MPI_Fint comm, const char *path, mlp_model **model);
MLP_API mlp_status mlp_mpi_model_save_f(MPI_Fint comm, const mlp_model *model, const char *path);
MLP_API mlp_status mlp_mpi_train_f(MPI_Fint comm, const mlp_dataset *share,
                                   const mlp_options *options, mlp_model **model);
MLP_API mlp_status mlp_mpi_trainer_create_f(MPI_Fint comm, mlp_model *model,
                                            const mlp_options *options, mlp_trainer **trainer);

#ifdef __cplusplus
}
#endif
#endif
