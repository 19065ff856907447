#include "mailboxes.hpp"

#include <algorithm>
#include <functional>
#include <memory>

namespace mlp::mpi {
namespace {

// The floats in all ranks' boxes together. Every rank reads them all, which stops paying once they
// outgrow its cache.
constexpr std::size_t kFloats = std::size_t{1} << 16U;
constexpr std::size_t kLineFloats = 16;

struct Mailboxes {
  MPI_Win window = MPI_WIN_NULL;
  // Two sets of boxes take turns, so that a rank can post again while others still read.
  float* sets = nullptr;
  std::size_t turn = 0;
  int rank = 0;
  int ranks = 0;
};

int release(MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*state*/) {
  const std::unique_ptr<Mailboxes> boxes(static_cast<Mailboxes*>(attribute));
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended != 0) return MPI_SUCCESS;
  MPI_Win_unlock_all(boxes->window);
  return MPI_Win_free(&boxes->window);
}

int attribute_key() {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr);
    return made;
  }();
  return key;
}

Mailboxes* mailboxes_of(MPI_Comm comm) {
  Mailboxes* boxes = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, attribute_key(), &boxes, &found);
  return found != 0 ? boxes : nullptr;
}

}  // namespace

void add_mailboxes(MPI_Comm comm) {
  if (mailboxes_of(comm) != nullptr) return;
  auto boxes = std::make_unique<Mailboxes>();
  MPI_Comm_rank(comm, &boxes->rank);
  MPI_Comm_size(comm, &boxes->ranks);

  // On a copy of the communicator, a failure can be returned instead of ending the host.
  MPI_Comm copy = MPI_COMM_NULL;
  if (MPI_Comm_split(comm, 0, 0, &copy) != MPI_SUCCESS) return;
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
  MPI_Aint bytes = boxes->rank == 0 ? 2 * kFloats * sizeof(float) : 0;
  int failed = MPI_Win_allocate_shared(bytes, sizeof(float), MPI_INFO_NULL, copy, &boxes->sets,
                                       &boxes->window) != MPI_SUCCESS
                   ? 1
                   : 0;
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, copy);
  MPI_Comm_free(&copy);
  if (failed != 0) return;

  int unit = 0;
  MPI_Win_shared_query(boxes->window, 0, &bytes, &unit, &boxes->sets);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, boxes->window);
  MPI_Comm_set_attr(comm, attribute_key(), boxes.release());
}

bool sum_in_mailboxes(MPI_Comm comm, std::span<float> values) {
  Mailboxes* const boxes = mailboxes_of(comm);
  if (boxes == nullptr) return false;
  const std::size_t capacity = kFloats / boxes->ranks / kLineFloats * kLineFloats;
  if (values.size() > capacity) return false;

  boxes->turn = 1 - boxes->turn;
  const auto box = [&](int rank) { return boxes->sets + boxes->turn * kFloats + rank * capacity; };
  std::copy(values.begin(), values.end(), box(boxes->rank));
  MPI_Win_sync(boxes->window);
  if (MPI_Barrier(comm) != MPI_SUCCESS) return false;
  MPI_Win_sync(boxes->window);

  // In the order of the ranks, so that all round alike.
  const float* sum = box(0);
  for (int rank = 1; rank < boxes->ranks; ++rank) {
    std::transform(sum, sum + values.size(), box(rank), values.data(), std::plus());
    sum = values.data();
  }
  return true;
}

}  // namespace mlp::mpi
