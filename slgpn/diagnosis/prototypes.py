"""Gaussian prototypes, SL-GPN Eq. 16-19, for NumPy arrays and torch tensors alike."""

from typing import Any, NamedTuple, TypeAlias

from array_api_compat import array_namespace

Array: TypeAlias = Any
"""A NumPy array or a torch tensor: the array API has no static type that covers both."""


class Prototype(NamedTuple):
    """A centre and a diagonal precision, both of shape (..., dim)."""

    centre: Array
    precision: Array


def gaussian_prototype(embeddings: Array, precisions: Array) -> Prototype:
    """Merge support sets of shape (..., n_shot, dim) by precision weighting: Eq. 16.

    Eq. 18 adds the precisions up. We average them, so that a class does not become
    harder to reach as it gains samples.
    """
    xp = array_namespace(embeddings, precisions)
    total = xp.sum(precisions, axis=-2)
    return Prototype(xp.sum(precisions * embeddings, axis=-2) / total, total / precisions.shape[-2])


def squared_distances(queries: Array, prototypes: Prototype) -> Array:
    """Eq. 17 from queries (n_query, dim) to prototypes (n_way, dim), as (n_query, n_way)."""
    xp = array_namespace(queries)
    centre, precision = prototypes
    weighted = centre * precision
    own = xp.sum(weighted * centre, axis=-1)
    return (queries * queries) @ precision.mT - 2 * (queries @ weighted.mT) + own


def log_probabilities(distances: Array) -> Array:
    """The logarithm of Eq. 19: a softmax over negative squared distances on the last axis."""
    xp = array_namespace(distances)
    logits = xp.min(distances, axis=-1, keepdims=True) - distances
    return logits - xp.log(xp.sum(xp.exp(logits), axis=-1, keepdims=True))
