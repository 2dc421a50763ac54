"""Reads the profiles that the shell function `profiles` wrote in a guest."""

from collections import Counter


def profile(guest, trace, group):
    [found] = [one for one in guest.records(f"{trace}.profiles") if one["path"] == f"/{group}"]
    return found


def share(found, name, measure="running"):
    """Returns the share of the samples that are in the functions whose name has this text."""
    named = (one for one in found["functions"] if name in (one["name"] or ""))
    return sum(one[measure]["samples"] for one in named) / found["samples"]


def folded(guest, trace, group):
    """Returns the number of samples of each stack. A stack is a tuple, with its thread first."""
    counts = Counter()
    for line in guest.text(f"{trace}.folded").splitlines():
        frames, count = line.rsplit(" ", 1)
        name, *stack = frames.split(";")
        if name == group:
            counts[tuple(stack)] += int(count)
    assert counts, f"{group} has no stacks"
    return counts


def share_calling(counts, *parts):
    """Returns the share of the stacks that have frames with these texts, in this order."""
    def has_all(stack):
        frames = iter(stack)
        return all(any(part in frame for frame in frames) for part in parts)

    return sum(count for stack, count in counts.items() if has_all(stack)) / sum(counts.values())
