"""What the methods share: counts, labels, folds, SVMs and calibration."""
