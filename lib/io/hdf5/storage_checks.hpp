// HDF5 reads zeros, and reports success, where an array was never written or its source is gone.
#pragma once

#include "io/hdf5/hdf5.hpp"

namespace mlp::io {

// Throws if an array with these creation properties is virtual or stored in other files.
void refuse_external_data(hid_t creation);

// Throws unless all `bytes` of the array are there to read, or stand for a fill value that its
// author chose.
void check_array_present(hid_t array, hid_t creation, const Shape& shape, Index bytes);

}  // namespace mlp::io
