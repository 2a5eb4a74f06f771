"""The approach geometry model."""
