"""Stochastic gradient descent that gives the same bits on any number of threads.

word2vec, gensim and fastText use Hogwild, in which threads race on shared rows. Here no two threads
write the same row at once. Each folder uses only those before it: `runtime`, `examples`, `sgd`,
`losses`, `trainers`.
"""
