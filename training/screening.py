"""Wrong labels, found before they can shape the weights.

Soft labels only blunt a wrong label. And where a long recording has one, validation on its later
part rewards the weights for learning it.
"""

from collections.abc import Mapping, Sequence

from slgpn.signals.recording import Recording
from slgpn.training.backbones import SpectralBackbone
from slgpn.training.devices import repeatable
from slgpn.training.preview import PreviewModel, enrol


def doubted_labels(classes: Mapping[str, Sequence[Recording]], rate: float) -> dict[str, str]:
    """By fingerprint, the other class that a recording belongs to by the look of it.

    The judge is a catalog on the default backbone's starting weights, which have seen no label.
    It must both suspect the recording and, with the suspects taken out, recognise it as another
    class. One that is merely unusual, such as the only one at its speed, keeps its label.
    """
    with repeatable(0):
        model = PreviewModel(SpectralBackbone(), rate)
    suspects = enrol(model, classes).suspects
    trusted, doubtful = {}, []
    for label, recordings in classes.items():
        trusted[label] = [r for r in recordings if r.fingerprint not in suspects]
        if trusted[label]:
            doubtful += [(label, r) for r in recordings if r.fingerprint in suspects]
        else:
            trusted[label] = list(recordings)
    if not doubtful:
        return {}
    answers = enrol(model, trusted).diagnose_batch([recording for _, recording in doubtful])
    return {
        recording.fingerprint: answer.fault_class
        for (label, recording), answer in zip(doubtful, answers, strict=True)
        if answer.fault_class and answer.fault_class != label
    }
