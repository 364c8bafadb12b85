"""`Auto`: several models blended into one table, and refined by the corpus's own spelling."""
