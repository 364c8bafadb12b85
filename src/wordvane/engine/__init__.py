"""Stochastic gradient descent in which each row has one owner, so threads cannot change a bit."""
