"""The feed-forward neural language model."""
