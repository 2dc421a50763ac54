"""Benchmarks, each beside a peer. A module's main() prints its figures and says if they do."""
