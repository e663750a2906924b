"""The scene document, its checks, and edits to it."""
