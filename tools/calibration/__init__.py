"""Scores the timing model against published measurements, and fits its parameters."""
