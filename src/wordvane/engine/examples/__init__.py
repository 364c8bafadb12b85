"""From token ids to training examples: context windows, pairs and co-occurrence counts."""
