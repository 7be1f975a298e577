"""Made-up Vietnamese lines with their standard spelling. `v` is về before nhà, and vậy elsewhere."""

import csv
import io
from random import Random

SHORT = {"không": "ko", "được": "dc", "mọi người": "mn", "hôm nay": "hnay"}
PLAIN = ["học", "chơi", "đâu", "bạn", "mình", "thích", "nữa", "đẹp"]


def pairs(count=120):
    random, rows = Random(0), []
    for _ in range(count):
        words = [(word, word) for word in random.sample(PLAIN, 3)]
        words += [(short, word) for word, short in random.sample(list(SHORT.items()), 2)]
        words.append(random.choice([("v nhà", "về nhà"), ("v hả", "vậy hả")]))
        random.shuffle(words)
        rows.append([" ".join(side) for side in zip(*words, strict=True)])
    return rows


def table(rows, headings=("original", "normalized"), separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([headings, *rows])
    return text.getvalue()
