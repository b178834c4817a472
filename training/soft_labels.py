"""Online soft labels: SL-GPN Eq. 6-13."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy


class OnlineSoftLabels(nn.Module):
    """Each class's target is the mean of the model's right answers for it in the last epoch.

    `matrix` has a row and a column for each class of the data set, and an episode uses those of
    its own `classes`. A row is uniform at first, and after an epoch with no right answer.
    """

    matrix: Tensor
    _sums: Tensor

    def __init__(self, n_classes: int, *, alpha: float) -> None:
        super().__init__()
        self.alpha = alpha
        self.register_buffer("matrix", torch.full((n_classes, n_classes), 1 / n_classes))
        self.register_buffer("_sums", torch.zeros(n_classes, n_classes))

    def loss(self, log_p: Tensor, labels: Tensor, classes: Tensor) -> Tensor:
        """Eq. 9 for `log_p` (n, n_way): the hard loss of Eq. 6 and the soft loss of Eq. 8."""
        targets = self.matrix[classes[labels, None], classes]
        soft = cross_entropy(log_p, targets / targets.sum(dim=1, keepdim=True))
        return self.alpha * cross_entropy(log_p, labels) + (1 - self.alpha) * soft

    def record(self, log_p: Tensor, labels: Tensor, classes: Tensor) -> None:
        """Eq. 10: add up the probabilities of the answers that were right."""
        right = log_p.argmax(dim=1) == labels
        probabilities = log_p.detach().exp() * right[:, None]
        self._sums.index_put_((classes[labels, None], classes), probabilities, accumulate=True)

    def end_epoch(self) -> None:
        """Eq. 11 and 12: the normalised sums become the next epoch's targets."""
        totals = self._sums.sum(dim=1, keepdim=True)
        self.matrix = torch.where(totals > 0, self._sums / totals, 1 / len(totals))
        self._sums.zero_()
