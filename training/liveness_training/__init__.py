"""Training, export and measurement of the models that `liveness` serves."""
