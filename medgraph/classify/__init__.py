"""Training, prediction and explanation. Predicting from a saved model needs no scikit-learn."""
