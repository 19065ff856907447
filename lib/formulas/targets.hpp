// Include this before any Highway header: it picks the instruction sets to compile for.
#pragma once

// SVE's vectors cannot be array elements, which the register tiles are; NEON serves those CPUs.
// SSSE3 without SSE4 is too rare to be worth its build time.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
