"""Measurements of what docs/cameras.md describes."""
