"""Synthetic approaches, for samples, tests and training."""
