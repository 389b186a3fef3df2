"""Training, prediction, explanation and evaluation. Predicting from a saved model needs no scikit-learn."""
