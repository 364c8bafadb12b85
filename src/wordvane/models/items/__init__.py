"""The recommender for baskets and sessions."""
