"""Simulated cameras, scenes and attacks."""
