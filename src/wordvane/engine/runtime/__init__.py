"""What kernels are made of: SIMD, row arithmetic, random numbers, sorting and threads."""
