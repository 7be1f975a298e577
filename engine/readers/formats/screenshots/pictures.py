"""Opens screenshots within the limits, and makes the smaller copies that pages and reports show."""

import hashlib
import io
import re
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import InputError
from engine.phrases import N_
from engine.threads import Source

if TYPE_CHECKING:
    from PIL.Image import Image

# What a picture's source names as its reader.
READER = "screenshot"

_START = re.compile(rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP", re.DOTALL)
_MOST_PIXELS = 40_000_000
_MOST_WIDTHS_HIGH = 40
# Other names, such as "WhatsApp Image 2024-03-20", give the day on which the picture was passed on.
_NAMED_DAY = re.compile(
    r"(?:screen ?shot|スクリーンショット|[截擷][圖图屏取]\w{0,2}|chụp màn hình)[ _-]*(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)",
    re.IGNORECASE,
)


def is_picture(data: bytes) -> bool:
    """Return whether the bytes start as a PNG, a JPEG or a WebP file does."""
    return _START.match(data) is not None


class Preview(NamedTuple):
    """Holds a copy of a picture as a data URI, with its size in pixels."""

    uri: str
    width: int
    height: int


@dataclass(frozen=True)
class Picture:
    """Holds a screenshot's file name and its bytes."""

    name: str
    data: bytes = field(repr=False)

    @cached_property
    def source(self) -> Source:
        """The name and the hash under which it is evidence."""
        return Source(file=self.name, hash=hashlib.sha256(self.data).hexdigest(), reader=READER)

    @property
    def taken(self) -> date | None:
        """The day on which it was taken, if it still has the name that the phone gave it."""
        with suppress(ValueError):
            if found := _NAMED_DAY.search(self.name):
                return date(*map(int, found.groups()))
        return None

    def open(self) -> "Image":
        """Return it upright and in RGB, or refuse one that is damaged or too large."""
        from PIL import Image, ImageOps

        too_large = InputError(
            N_("{file} has more than the limit of 40 million pixels: crop it."), file=self.name
        )
        try:
            opened = Image.open(io.BytesIO(self.data), formats=["PNG", "JPEG", "WEBP"])
            if opened.width * opened.height > _MOST_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(opened).convert("RGBA")
        except Image.DecompressionBombError:
            raise too_large from None
        except (OSError, SyntaxError, ValueError):
            raise InputError(N_("{file} is not a whole PNG, JPEG or WebP picture."), file=self.name) from None
        if upright.height > _MOST_WIDTHS_HIGH * upright.width:
            raise InputError(
                N_("{file} is over 40 times as high as it is wide: cut it into parts."), file=self.name
            )
        return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")

    def preview(self, width: int) -> Preview:
        """Return a copy that is at most this wide, without the original's metadata."""
        picture = self.open()
        picture.thumbnail((width, _MOST_WIDTHS_HIGH * width))
        picture.save(saved := io.BytesIO(), "JPEG", quality=85)
        return Preview(f"data:image/jpeg;base64,{b64encode(saved.getvalue()).decode()}", *picture.size)
