"""Reading what `serve` answers."""


def samples(text):
    """By the whole of a line up to its value, without the project's prefix."""
    lines = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    return {name.removeprefix("throttlescope_"): float(value) for name, value in lines}
