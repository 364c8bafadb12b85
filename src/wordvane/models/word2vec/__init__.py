"""Skip-gram, CBOW and their extensions."""
