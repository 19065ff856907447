/* libmlp: multilayer perceptrons on CPUs. This is the one header to include; it is valid C99.
 *
 * Conventions
 * - A call that can fail returns an mlp_status, and mlp_last_error() then names the cause. Plain
 *   accessors return their value, or -1 or NULL for a bad argument.
 * - Arrays are the caller's and row-major, one sample a row: Fortran's x(feature, sample). A
 *   stride is the distance between rows, in elements. No alignment is required.
 * - Indices count from 0. Text is UTF-8. A returned string or const handle lives until its owner
 *   changes or is freed.
 * - Any number of threads may share a const handle. The library never prints, exits or throws. */
#ifndef MLP_MLP_H
#define MLP_MLP_H

#include <mlp/base.h>
#include <mlp/dataset.h>
#include <mlp/files.h>
#include <mlp/graph.h>
#include <mlp/model.h>
#include <mlp/options.h>
#include <mlp/predict.h>
#include <mlp/schema.h>
#include <mlp/train.h>

#endif
