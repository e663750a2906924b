"""Findings: what a person would see is wrong in a picture."""
