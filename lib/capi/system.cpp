#include "capi/handles.hpp"

using namespace mlp;
using namespace mlp::capi;

void* mlp_alloc(size_t bytes) { return allocate_aligned(bytes); }

void mlp_free(void* memory) { std::free(memory); }

const char* mlp_version() { return MLP_VERSION; }
