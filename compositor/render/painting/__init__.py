"""Walks the layers, and makes the display list of their colours or of their hits. So what is picked is what is seen."""
