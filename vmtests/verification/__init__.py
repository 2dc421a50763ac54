"""Measures how a kernel's bandwidth controller behaves, and says where that is unexpected."""
