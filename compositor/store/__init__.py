"""Scenes in a SQL database, and uploaded files by their hash."""
