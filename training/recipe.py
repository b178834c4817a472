"""The settings of one training run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    episodes: int = 2000
    """At most this many. Early stopping may end the run sooner."""
    n_way: int = 10
    """Classes in an episode, or all of them if there are fewer."""
    n_shot: int = 5
    n_query: int = 5
    n_unlabelled: int = 0
    """Segments a class that purify an episode's prototypes without their labels, as in ISSPN."""
    segment_windows: int = 1
    """The length of a training segment, in front-end windows, where the recordings allow it."""
    rotate: bool = False
    """Shift each segment circularly at random: an impact may fall anywhere in a window."""

    learning_rate: float = 1e-3
    halvings: int = 5
    """Evenly spaced halvings of the learning rate. SL-GPN has five in its 30,000 episodes."""
    epoch: int = 50
    """Episodes between updates of the soft labels, and between validations."""
    patience: int = 8
    """Epochs without a gain on validation, after which the run ends."""

    alpha: float = 0.5
    """The hard labels' share of the loss, SL-GPN Eq. 9. At 1 there are no soft labels."""
    inner_steps: int = 0
    """Gradient steps on each support set before its queries are scored, SL-GPN Eq. 22."""
    inner_rate: float = 0.01
