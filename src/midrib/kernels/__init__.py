"""What the numba kernels stand on: compilation, threads and vector arithmetic."""
