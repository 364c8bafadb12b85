"""What wordvane asks of the machine: files, memory, threads and compiled kernels."""
