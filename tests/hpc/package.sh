#!/bin/sh
# Installs the build, moves the prefix, and uses it as an outside project would.
# Usage: package.sh SOURCE BUILD [MPI launcher for two ranks...]; CC, CXX and FC name the compilers.
set -eu
source=$1 build=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() { echo "FAILED: $*" >&2; exit 1; }
# Every example prints "predicted P, exact E".
predicts() {
  "$@" >out.txt || fail "$*"
  awk -F'[ ,]+' '/^predicted/ { ok = ($2 - $4)^2 < 0.02^2 } END { exit !ok }' out.txt ||
    fail "$*: $(cat out.txt)"
}

cmake --install "$build" --prefix "$work/first" >/dev/null
mv first moved
prefix=$work/moved
lib=$(dirname "$(find "$prefix" -name libmlp.so)")
! grep -rIl -e "$work/first" -e "$source" "$prefix" || fail "these files cannot be moved"
! readelf -d "$lib"/*.so | grep -F "$build" || fail "the run path leads into the build"

readelf -d "$lib/libmlp.so" | grep -q 'soname: \[libmlp\.so\.[0-9]*\]' || fail "no SONAME"
for library in "$lib"/*.so; do
  ! nm -D --defined-only "$library" | grep -v ' mlp_' || fail "$library exports these"
done

cmake -S "$source/docs/examples" -B examples -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build examples -j 2 >/dev/null
predicts examples/train
predicts examples/online
predicts examples/potential
! ldd examples/online | grep libmlp || fail "the static library was not used"
[ ! -e "$lib/libmlp_fortran.a" ] || predicts examples/solver
[ ! -e "$lib/libmlp_mpi.so" ] || predicts "$@" examples/train_mpi

export PKG_CONFIG_PATH="$lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
# shellcheck disable=SC2046
for package in mlp mlp-static; do
  "$CC" -std=c99 -pedantic -Werror "$source/docs/examples/train.c" -o train \
    $(pkg-config --cflags --libs $package) -lm -Wl,-rpath,"$lib"
  predicts ./train
done
if [ -e "$lib/libmlp_fortran.a" ]; then
  # shellcheck disable=SC2046
  "$FC" "$source/docs/examples/solver.f90" -o solver $(pkg-config --cflags --libs mlp-fortran)
  "$FC" -c "$prefix/share/mlp/fortran/mlp.f90"
fi

if [ -e "$lib/libmlp_exchange_fortran.a" ]; then
  # shellcheck disable=SC2046
  "$FC" "$source/docs/examples/load_onnx.f90" -o load_onnx $(pkg-config --cflags --libs mlp-exchange-fortran) \
    -Wl,-rpath,"$lib"
  ./load_onnx "$source/tests/exchange/fixtures/torch_heads.onnx" | grep -q spread || fail "a host cannot import"
fi

if [ -e "$prefix/bin/mlp" ]; then
  if grep -q '^MLP_OPENBLAS_LIBRARY.*openblas-openmp' "$build/CMakeCache.txt"; then
    "$prefix/bin/mlp" info | grep -q USE_OPENMP || fail "another OpenBLAS build is loaded"
  fi
  ! ldd "$prefix/bin/mlp" | grep libmpi || fail "the tool loads MPI at start-up"
  "$prefix/bin/mlp" train "$source/data/iris.csv" -o iris.h5 2>/dev/null
  "$prefix/bin/mlp" predict iris.h5 "$source/data/iris.csv" 2>/dev/null | sed -n 2p | grep -q setosa ||
    fail "the installed tool mispredicts"
  [ ! -e "$lib/libmlp_mpi.so" ] || "$@" "$prefix/bin/mlp" train "$source/data/iris.csv" -o iris.h5 2>&1 |
    grep -q '2 ranks' || fail "the installed tool does not train on two ranks"
fi
