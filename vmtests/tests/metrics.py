"""Parses the metrics that `serve` exports."""


def samples(text):
    """Returns each value by its metric's name and labels, without the project's prefix."""
    lines = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    return {name.removeprefix("throttlescope_"): float(value) for name, value in lines}
