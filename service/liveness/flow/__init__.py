"""Optical flow, and the shape that it reveals."""
