"""Recordings from the files that collectors, loggers and analysis programs write."""

from slgpn.signals.files.reader import read

__all__ = ["read"]
