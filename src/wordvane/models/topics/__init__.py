"""Models of documents: LSA and LDA."""
