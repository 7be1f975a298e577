"""Opens a picture and finds its text on this machine, with RapidOCR and the models that its package carries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engine.onnx_runtime import load_runtime, thread_count

Pixels = NDArray[np.uint8]

# A phone's text is about 35 pixels high at this width, where the recogniser does as well as on any larger one.
_WIDTH, _WIDEST = 840, 2000
# A scrolling screenshot is read in overlapping strips, which bounds the memory.
_STRIP, _OVERLAP = 2400, 200


@dataclass(frozen=True)
class TextBox:
    """Holds a line of text and the pixels around it. `centres` has the middle of each character."""

    text: str
    left: int
    top: int
    right: int
    bottom: int
    centres: Sequence[float]


def scaled(picture: Image.Image) -> Pixels:
    """Return a picture's pixels at the size at which it is read."""
    width = _WIDTH if picture.height >= picture.width else min(max(picture.width, _WIDTH), _WIDEST)
    height = max(round(picture.height * width / picture.width), 1)
    return np.asarray(picture.resize((width, height), Image.Resampling.LANCZOS))


def find_text(pixels: Pixels) -> list[TextBox]:
    """Return the lines of text in a picture."""
    boxes = []
    for top in range(0, max(len(pixels) - _OVERLAP, 1), _STRIP - _OVERLAP):
        start = top + _OVERLAP / 2 if top else 0
        end = top + _STRIP - _OVERLAP / 2 if top + _STRIP < len(pixels) else len(pixels)
        found = _boxes(pixels[top : top + _STRIP], top)
        boxes += [box for box in found if start <= (box.top + box.bottom) / 2 < end]
    return boxes


def _boxes(strip: Pixels, offset: int) -> Iterator[TextBox]:
    # The detector enlarges a picture until its shorter side is long enough, so a thin one is padded instead.
    padded = np.pad(strip, ((0, max(_WIDTH - len(strip), 0)), (0, 0), (0, 0)))
    found = _engine()(Image.fromarray(padded), return_word_box=True, return_single_char_box=True)
    if not getattr(found, "txts", None):
        return
    for text, corners, characters in zip(found.txts, found.boxes, found.word_results, strict=False):
        (left, top), (right, bottom) = corners.min(0).astype(int), corners.max(0).astype(int)
        text = text.strip()
        printed = [index for index, character in enumerate(text) if not character.isspace()]
        centres = np.linspace(left, right, 2 * len(text) + 1)[1::2]
        if len(characters) == len(printed):
            middles = [np.mean(box, axis=0)[0] for _, _, box in characters]
            centres = np.interp(range(len(text)), printed, middles)
        if top < len(strip):
            yield TextBox(
                text, int(left), int(top) + offset, int(right), int(bottom) + offset, centres.tolist()
            )


@cache
def _engine() -> Any:
    load_runtime()
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.use_cls": False,
            "Global.max_side_len": _STRIP,
            "EngineConfig.onnxruntime.intra_op_num_threads": thread_count(),
        }
    )
