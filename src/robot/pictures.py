"""Pictures in memory and in files."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pi_heif import register_heif_opener
from PIL import Image, ImageOps, UnidentifiedImageError

from plystorm.errors import RequestError

Array = NDArray[Any]
Picture = Array
"""Rows of blue, green and red bytes, as OpenCV has them."""

LONGEST_SIDE = 1600
"""More pixels than this only slow the reading down."""

_READ = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM")
_WRITTEN = (".png", ".jpg", ".jpeg", ".webp")

register_heif_opener()
# Phones take photos of 200 million pixels, which Pillow would refuse as a decompression bomb.
Image.MAX_IMAGE_PIXELS = 220_000_000


def load_picture(path: Path) -> Picture:
    """The picture upright, as its EXIF data has it, and no larger than is useful."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about damaged metadata
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            Image.init()
            with Image.open(path, formats=[kind for kind in _READ if kind in Image.OPEN]) as photo:
                photo.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
                picture = _on_white(ImageOps.exif_transpose(photo))
    except UnidentifiedImageError:
        raise _bad(path, "it is not a picture; give a JPEG, HEIC, PNG or WebP file") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _bad(path, "the picture has too many pixels") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or f"the picture is damaged: {error}"
        raise _bad(path, reason) from None
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return np.ascontiguousarray(np.asarray(picture)[..., ::-1])


def save_picture(picture: Picture, path: Path) -> None:
    if path.suffix.lower() not in _WRITTEN:
        raise _bad(path, f"the name must end in one of {', '.join(_WRITTEN)}")
    Image.fromarray(picture[..., ::-1]).save(path)


def _on_white(photo: Image.Image) -> Image.Image:
    if photo.mode.startswith("I;16"):  # Pillow would clip it, not scale it.
        photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    if not photo.has_transparency_data:
        return photo.convert("RGB")
    paper = Image.new("RGBA", photo.size, "white")
    return Image.alpha_composite(paper, photo.convert("RGBA")).convert("RGB")


def _bad(path: Path, reason: str) -> RequestError:
    return RequestError("bad_picture", None, f"{path}: {reason}")
