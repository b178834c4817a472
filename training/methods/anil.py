"""ANIL (Raghu et al., 2020): MAML whose inner loop changes only the head."""

from torch import Tensor
from torch.nn.functional import cross_entropy

from slgpn.training.episodes import Episode
from slgpn.training.methods.maml import HEAD, Maml, logits


class Anil(Maml):
    def forward(self, episode: Episode) -> Tensor:
        (support, queries), _ = self.embed(episode.support, episode.query)
        adapted = self.adapt(
            {HEAD: self.head.expand(episode.n_way, -1)},
            lambda weights: cross_entropy(
                logits(weights, support, support), episode.support_labels
            ),
        )
        return logits(adapted, support, queries)
