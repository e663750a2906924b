"""Makes depth from real files fit to draw with."""
