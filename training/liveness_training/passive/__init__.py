"""The single-frame models."""
