"""The shaders, as package data."""
