"""Holds the benchmarks. Each main() prints figures, and returns whether they meet its target."""
