"""Pictures and animations to files."""
