"""The two ways to run SGD on many threads without races, and the learning rate."""
