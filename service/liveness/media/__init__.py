"""Bytes to upright pixels, within limits."""
