"""One trainer for each model: its tables, and the steps that a scheduler runs."""
