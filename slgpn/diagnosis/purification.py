"""ISSPN's prototype purification, for NumPy arrays and torch tensors alike.

The paper's equations did not survive in its text, so this follows its prose.
"""

from array_api_compat import array_namespace

from slgpn.diagnosis.prototypes import Array, Prototype, log_probabilities, squared_distances

MAX_ROUNDS = 20
SETTLED_SHARE = 1e-3
VARIANCE_FLOOR = 0.1
"""As a share of the mean variance, so that a dimension that hardly varies cannot rule."""


def standardising_precision(embeddings: Array) -> Array:
    """The weights (dim,) of the standardised Euclidean distance, pooled over (n, dim)."""
    xp = array_namespace(embeddings)
    variance = xp.var(embeddings, axis=0)
    return 1 / (variance + VARIANCE_FLOOR * xp.mean(variance) + xp.finfo(variance.dtype).eps)


def purify(prototypes: Prototype, n_shot: Array | float, unlabelled: Array) -> Prototype:
    """Move prototypes (n_way, dim) towards the `unlabelled` embeddings (n, dim) that fit them.

    Each unlabelled sample is shared among the classes by a softmax over its distances. A centre
    is then the mean of its labelled samples, `n_shot` (a number, or one a class) of weight 1,
    and of its shares. This repeats until the shares settle. The precisions stay as they are.
    """
    xp = array_namespace(unlabelled)
    if unlabelled.shape[0] == 0:
        return prototypes
    labelled = prototypes.centre.mT * n_shot
    earlier = 0.0
    for _ in range(MAX_ROUNDS):
        shares = xp.exp(log_probabilities(squared_distances(unlabelled, prototypes)))
        centre = (labelled + unlabelled.mT @ shares) / (n_shot + xp.sum(shares, axis=0))
        prototypes = Prototype(centre.mT, prototypes.precision)
        if xp.all(xp.abs(shares - earlier) < SETTLED_SHARE):
            break
        earlier = shares
    return prototypes
