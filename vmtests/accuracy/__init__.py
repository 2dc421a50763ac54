"""Checks predictions and recommendations against real programs on a real kernel."""
