import numpy as np
import pandas as pd


def planted(*, rows=90, groups=3, gaps=0.0):
    """A mixed table whose rows fall into clear groups, and those groups. `code` is a category."""
    random = np.random.default_rng(0)
    group = np.arange(rows) % groups
    frame = pd.DataFrame(
        {
            "size": (group * 100 + random.normal(0, 4, rows)).round(2),
            "score": (group * -1.5 + random.normal(0, 0.1, rows)).round(2),
            "code": group * 2 % 5,
            "town": np.array(["台北", "東京", "huế", "leeds"])[group],
        }
    )
    return frame.mask(random.random(frame.shape) < gaps), group
