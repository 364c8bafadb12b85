"""One run of block SGD, split between the machines of a Ray cluster."""
