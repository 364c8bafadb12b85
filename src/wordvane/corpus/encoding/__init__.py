"""From text to token ids: numbering words, finding phrases and choosing the vocabulary."""
