"""Fills a real Prometheus on this machine with the metrics of many containers."""
