"""The models that a `Classifier` may hold, and how they are fitted and stored."""
