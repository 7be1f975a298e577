"""K-Multiple-Means (Nie, Wang and Li, KDD 2019), for which Python has no library.

Each row is linked to a few of many means. The links are bent until the graph falls into exactly
K parts, the means move to their rows, and both repeat.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import euclidean_distances

_NEIGHBOURS = 5
_ROUNDS = 5
_BENDS = 30


def k_multiple_means(points: np.ndarray, clusters: int, seed: int) -> np.ndarray:
    """If no bending gives K parts, the result has the nearest number that was reached."""
    count = min(round(np.sqrt(len(points) * clusters)), len(np.unique(points, axis=0)))
    start = KMeans(count, n_init=1, random_state=seed).fit(points)
    if count <= clusters:
        return start.labels_
    means, found = start.cluster_centers_, []
    for _ in range(_ROUNDS):
        links = _bent_links(euclidean_distances(points, means, squared=True), clusters)
        found.append(_parts(links))
        links = links[:, links.any(axis=0)]
        means = links.T @ points / links.sum(axis=0)[:, None]
        if len(means) <= clusters:
            break
    return min(reversed(found), key=lambda labels: abs(labels.max() + 1 - clusters))


def _bent_links(squares: np.ndarray, clusters: int) -> np.ndarray:
    """Adds distance in the graph's spectral embedding: more for too few parts, less for too many."""
    nearest = squares.argsort(axis=1)[:, : _NEIGHBOURS + 1]
    near = np.take_along_axis(squares, nearest, axis=1)
    # The reach at which a row of average surroundings links to all of these but the last.
    reach = (near[:, -1:] - near).sum(axis=1).mean() + 1e-12
    for _ in range(_BENDS):
        links = _links(squares / reach)
        if (parts := _parts(links).max() + 1) <= clusters:
            break
        reach *= 1.5
    weight, embedded = reach, _embedded_squares(links, clusters)
    for _ in range(_BENDS):
        if parts >= clusters:
            break
        trial = _links((squares + weight * embedded) / reach)
        if (found := _parts(trial).max() + 1) > clusters:
            weight /= 3
        else:
            links, parts, weight = trial, found, weight * 2
            embedded = _embedded_squares(links, clusters)
    return links


def _links(costs: np.ndarray) -> np.ndarray:
    """(rows, means): each row's negated costs, projected onto the simplex, which leaves few above 0."""
    levels = (np.sort(costs, axis=1).cumsum(axis=1) + 1) / np.arange(1, costs.shape[1] + 1)
    return np.maximum(levels.min(axis=1, keepdims=True) - costs, 0)


def _embedded_squares(links: np.ndarray, clusters: int) -> np.ndarray:
    """Rows to means, in the top K singular vectors of the degree-normalised links."""
    roots = np.sqrt(links.sum(axis=0) + 1e-12)
    normalised = links / roots
    squares, vectors = np.linalg.eigh(normalised.T @ normalised)
    right = vectors[:, -clusters:]
    left = normalised @ right / np.sqrt(np.maximum(squares[-clusters:], 1e-12))
    return euclidean_distances(left, right / roots[:, None], squared=True)


def _parts(links: np.ndarray) -> np.ndarray:
    """Each row's connected part. Two means are joined when a row is linked to both."""
    linked = (links > 0).astype(np.float32)
    _, of_means = connected_components(csr_array(linked.T @ linked), directed=False)
    return np.unique(of_means[links.argmax(axis=1)], return_inverse=True)[1]
