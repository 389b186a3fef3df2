"""Methods and baselines side by side, and the figures that compare them."""
