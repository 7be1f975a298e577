"""kmodes' K-prototypes with its defaults, on range-scaled columns: the usual method for mixed tables."""

import numpy as np
from kmodes.kprototypes import KPrototypes

from engine.lab.clustering.methods import ClusteringMethod
from engine.lab.clustering.table import MixedTable


def _fit(table: MixedTable, clusters: int, seed: int) -> np.ndarray:
    model = KPrototypes(clusters, random_state=seed)
    return model.fit(table.values.T, categorical=list(table.encoding.categories)).labels_


K_PROTOTYPES = ClusteringMethod("K-prototypes", _fit, slow=True)
