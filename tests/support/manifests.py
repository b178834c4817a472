"""Manifest entries, made in memory."""

from slgpn.evaluation.manifest import Entry


def entries(*rows):
    """Each row is a label and a recording, then its condition, bearing_id and healthy."""
    return [Entry(line, f"{line}.npz", *row) for line, row in enumerate(rows, start=2)]
