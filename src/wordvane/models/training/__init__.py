"""What the training of every model shares: arguments, data, epochs and checkpoints."""
