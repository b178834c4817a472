"""Few-shot diagnosis of bearing faults from vibration."""

__version__ = "0.1.0"
