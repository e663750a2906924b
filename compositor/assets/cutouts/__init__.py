"""Finds the subject of a picture on a plain background."""
