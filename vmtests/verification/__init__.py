"""Measures how a kernel's bandwidth controller behaves, and reports what is unexpected."""
