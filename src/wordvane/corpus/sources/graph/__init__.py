"""Graphs, whose random walks are the corpus (DeepWalk and node2vec)."""
