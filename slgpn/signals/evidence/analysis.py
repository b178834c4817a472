"""From a recording with motion to its analysis."""

from slgpn.signals.evidence.result import Analysis
from slgpn.signals.recording import Recording


def analyse(recording: Recording, *, spectrum: bool = False) -> Analysis:
    return Analysis(rpm=recording.rpm)
