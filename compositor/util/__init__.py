"""Plumbing that knows nothing of scenes."""
