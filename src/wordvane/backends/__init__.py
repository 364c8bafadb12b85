"""Where a model is trained: on this machine's CPU, on a GPU, or on a Ray cluster."""
