#pragma once

/// Marks a function that CUDA kernels call too.
#ifdef __CUDACC__
#define ENSIGN_ON_BOTH __host__ __device__
#else
#define ENSIGN_ON_BOTH
#endif
