"""Levels and sensor faults, judged before the model sees a signal."""

from slgpn.signals.quality.inspection import RATE_TOLERANCE, Inspection, inspect

__all__ = ["RATE_TOLERANCE", "Inspection", "inspect"]
