"""Text to mentions. A whole batch of documents passes through each step as NumPy arrays."""
