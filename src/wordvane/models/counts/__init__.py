"""Models of co-occurrence counts: GloVe and PPMI-SVD."""
