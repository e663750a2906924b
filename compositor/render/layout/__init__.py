"""From the scene document to boxes in their places."""
