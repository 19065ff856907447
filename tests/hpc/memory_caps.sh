#!/bin/sh
# Under any cap on memory the tool works, or ends at once with a message.
# Usage: memory_caps.sh TOOL TABLE
set -u
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OMP_NUM_THREADS=2 OPENBLAS_CORETYPE=Nehalem # kernels that need buffers, on any x86-64

for cap in "-v 60000" "-v 100000" "-v 200000" "-v 500000" "-v 900000" "-v 1400000" "-d 300000"; do
  # shellcheck disable=SC2086
  (ulimit $cap && exec timeout -s KILL 30 "$1" train "$2" --hidden 256,256 --activation tanh \
    --epochs 1 --force -o "$work/model.h5") >"$work/log" 2>&1
  status=$?
  [ $status -eq 0 ] && continue
  [ "${cap#* }" -lt 200000 ] && [ $status -lt 128 ] && [ -s "$work/log" ] && continue
  echo "FAILED under ulimit $cap with status $status: $(cat "$work/log")" >&2
  exit 1
done
