// The calls of <mlp/mpi.h>. Each is one phase of the communicator's group.
#include <cstdlib>

#include "group.hpp"

using namespace mlp::client;
using namespace mlp::mpi;

namespace {

template <class Body>
mlp_status collective(MPI_Comm comm, Body body) noexcept {
  return status_of([&] {
    const Group group(comm);
    return group.run([&] { return body(group); });
  });
}

void check_address(const void* address) {
  require(address != nullptr, "the address for the new handle is a null pointer");
}

// A collective call in which `make` fills an owner: `*handle` is null on every rank if it fails.
template <class Made, class Make>
mlp_status create(MPI_Comm comm, typename Made::pointer* handle, Make make) noexcept {
  if (handle != nullptr) *handle = nullptr;
  Made made;
  const mlp_status status = collective(comm, [&](const Group& group) {
    check_address(handle);
    return make(group, made);
  });
  if (handle != nullptr && (status == MLP_OK || status >= MLP_NOT_CONVERGED))
    *handle = made.release();
  return status;
}

// Fills `copy` with root's `model` on every other rank.
void distribute(const Group& group, int root, const mlp_model* model, Model& copy) {
  const bool sends = group.rank == root;
  void* saved = nullptr;
  std::size_t size = 0;
  if (sends) check(mlp_model_save_memory(model, &saved, &size));
  Owner<void, mlp_free> bytes(saved);
  group.broadcast(&size, sizeof size, root);
  if (!sends) bytes.reset(mlp_alloc(size));
  if (!bytes) throw std::bad_alloc();
  group.broadcast(bytes.get(), size, root);
  if (!sends) copy = make<Model>(mlp_model_load_memory, bytes.get(), size);
}

Trainer group_trainer(const Group& group, mlp_model* model, const mlp_options* options) {
  auto trainer = make<Trainer>(mlp_trainer_create, model, options);
  group.attach(trainer.get());
  return trainer;
}

}  // namespace

mlp_status mlp_mpi_agree(MPI_Comm comm, mlp_status status) {
  return collective(comm, [&](const Group& /*group*/) { return status; });
}

mlp_status mlp_mpi_dataset_open(MPI_Comm comm, const char* path, int64_t memory_budget,
                                mlp_dataset** dataset) {
  return create<Dataset>(comm, dataset, [&](const Group& group, Dataset& share) {
    const int64_t fair_budget =
        std::atoll(mlp_system_info("memory_budget")) / group.ranks_on_machine();
    const int64_t budget = memory_budget == 0 ? fair_budget : memory_budget;
    share = make<Dataset>(mlp_dataset_open, path, budget, group.rank, group.size);
    return MLP_OK;
  });
}

mlp_status mlp_mpi_model_broadcast(MPI_Comm comm, int root, mlp_model** model) {
  Model copy;
  const mlp_status status = collective(comm, [&](const Group& group) {
    int first_root = root;
    group.broadcast(&first_root, sizeof first_root, 0);
    check_address(model);
    require(root == first_root && root >= 0 && root < group.size,
            "root must be a rank of the communicator, and the same everywhere");
    distribute(group, root, *model, copy);
    return MLP_OK;
  });
  if (status == MLP_OK && copy) *model = copy.release();
  return status;
}

mlp_status mlp_mpi_model_load(MPI_Comm comm, const char* path, mlp_model** model) {
  return create<Model>(comm, model, [&](const Group& group, Model& loaded) {
    if (group.rank == 0) loaded = make<Model>(mlp_model_load, path);
    distribute(group, 0, loaded.get(), loaded);
    return MLP_OK;
  });
}

mlp_status mlp_mpi_model_save(MPI_Comm comm, const mlp_model* model, const char* path) {
  return collective(comm, [&](const Group& group) {
    return group.rank == 0 ? mlp_model_save(model, path) : MLP_OK;
  });
}

mlp_status mlp_mpi_train(MPI_Comm comm, const mlp_dataset* share, const mlp_options* options,
                         mlp_model** model) {
  return create<Model>(comm, model, [&](const Group& group, Model& trained) {
    trained = make<Model>(mlp_model_create_for, share, options);
    return mlp_trainer_fit(group_trainer(group, trained.get(), nullptr).get(), share, nullptr);
  });
}

mlp_status mlp_mpi_trainer_create(MPI_Comm comm, mlp_model* model, const mlp_options* options,
                                  mlp_trainer** trainer) {
  return create<Trainer>(comm, trainer, [&](const Group& group, Trainer& made) {
    made = group_trainer(group, model, options);
    return MLP_OK;
  });
}

mlp_status mlp_mpi_agree_f(MPI_Fint comm, mlp_status status) {
  return mlp_mpi_agree(from_fortran(comm), status);
}

mlp_status mlp_mpi_dataset_open_f(MPI_Fint comm, const char* path, int64_t memory_budget,
                                  mlp_dataset** dataset) {
  return mlp_mpi_dataset_open(from_fortran(comm), path, memory_budget, dataset);
}

mlp_status mlp_mpi_model_broadcast_f(MPI_Fint comm, int root, mlp_model** model) {
  return mlp_mpi_model_broadcast(from_fortran(comm), root, model);
}

mlp_status mlp_mpi_model_load_f(MPI_Fint comm, const char* path, mlp_model** model) {
  return mlp_mpi_model_load(from_fortran(comm), path, model);
}

mlp_status mlp_mpi_model_save_f(MPI_Fint comm, const mlp_model* model, const char* path) {
  return mlp_mpi_model_save(from_fortran(comm), model, path);
}

mlp_status mlp_mpi_train_f(MPI_Fint comm, const mlp_dataset* share, const mlp_options* options,
                           mlp_model** model) {
  return mlp_mpi_train(from_fortran(comm), share, options, model);
}

mlp_status mlp_mpi_trainer_create_f(MPI_Fint comm, mlp_model* model, const mlp_options* options,
                                    mlp_trainer** trainer) {
  return mlp_mpi_trainer_create(from_fortran(comm), model, options, trainer);
}
