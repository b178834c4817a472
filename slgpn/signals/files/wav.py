"""WAV files. Integer samples are scaled so that full scale is 1."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from slgpn.signals.files.channels import Channel, Trace, truncated
from slgpn.signals.files.timing import Rate

BLOCK_POINTS = 2**18
# A recorder that streams cannot know the length, and states one of these or more.
UNKNOWN_SIZE = 0x7FFF0000


def channels(path: Path, max_points: int) -> list[Channel]:
    info = soundfile.info(path)
    # libsndfile reads a cut file without complaint, and tells only its log.
    short = re.search(r"^data : (\d+) \(should be", info.extra_info, re.MULTILINE)
    if (short and int(short[1]) < UNKNOWN_SIZE) or "does not match value" in info.extra_info:
        raise truncated("it holds fewer samples than its header states")
    return [
        Channel(str(index + 1), info.frames, partial(_load, path, index))
        for index in range(info.channels)
    ]


def _load(path: Path, index: int) -> Trace:
    with soundfile.SoundFile(path) as file:
        values, done = np.empty(file.frames, np.float32), 0
        while len(block := file.read(BLOCK_POINTS // file.channels, "float32", always_2d=True)):
            values[done : done + len(block)] = block[:, index]
            done += len(block)
        return Trace(values[:done], Rate(float(file.samplerate)))
