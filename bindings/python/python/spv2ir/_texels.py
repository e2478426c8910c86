"""The formats and sizes of images, targets and attributes, from the arrays that hold them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arrays import Array
from ._layout import DType, Mismatch, Type, element_dtype, is_beyond_numpy, is_float

_CHANNELS = {1: "r", 2: "rg", 4: "rgba"}
_SUFFIXES = {"f": "f", "i": "i", "_snorm": "i", "ui": "u", "": "u"}
# The formats whose name does not spell the numbers in a texel.
_IRREGULAR = {"r11fg11fb10f": "u4", "rgb10a2": "u4", "rgb10a2ui": "u4", "d32f": "f4"}
_AXES = {
    "d1": ["columns"],
    "buffer": ["texels"],
    "d3": ["slices", "rows", "columns"],
    "cube": ["faces", "rows", "columns"],
}
_KINDS = {"d1": "1d", "d2": "2d", "d3": "3d", "cube": "cube"}


def _stored(format: str) -> tuple[DType, int]:
    """The type and the count of the numbers in a texel."""
    if format in _IRREGULAR:
        return np.dtype(_IRREGULAR[format]), 1
    if not (match := re.fullmatch(r"(r|rg|rgba)(8(?!f)|16|32|64)(f|i|ui|_snorm|)", format)):
        raise Mismatch(f"{format!r} is no format; they have names such as 'rgba8' and 'r32f'")
    return np.dtype(f"{_SUFFIXES[match[3]]}{int(match[2]) // 8}"), len(match[1])


def _default_format(dtype: DType, channels: int, element: str | None) -> str:
    """`element` is what the shader reads, which a kernel's image does not say."""
    if channels not in _CHANNELS:
        raise Mismatch(f"a texel has 1, 2 or 4 channels, and the array's last axis has {channels}")
    start = f"{_CHANNELS[channels]}{dtype.itemsize * 8}"
    if dtype.kind == "f" and dtype.itemsize <= 4:
        return start + "f"
    if dtype.kind not in "iu" or (dtype.itemsize == 8 and element not in ("s64", "u64")):
        raise Mismatch(f"no format has channels of {dtype.name}; convert the array with `astype`")
    integer = start + ("i" if dtype.kind == "i" else "ui")
    normalized = start + ("_snorm" if dtype.kind == "i" else "")
    if dtype.itemsize > 2:
        return integer
    if element is None:
        raise Mismatch(f"its `format` could be {normalized!r} or {integer!r}, so give one")
    return normalized if is_float(element) else integer


def _check_format(format: str, dtype: DType, channels: int, element: str | None) -> None:
    stored, count = _stored(format)
    if (dtype.kind, dtype.itemsize, channels) != (stored.kind, stored.itemsize, count):
        raise Mismatch(
            f"the format {format} has {count} of {stored} in a texel, "
            f"but the array has {channels} of {dtype.name}"
        )
    if element is not None and is_float(element) == format.endswith("i"):
        raise Mismatch(
            f"the shader has {element_dtype(element)} there, which {dtype.name} in the format "
            f"{format} does not give"
        )


def describe(levels: list[Array], format: str | None, ty: Type) -> dict[str, Any]:
    """The `image` of a job, for a shader's image of the type `ty`."""
    if not levels:
        raise Mismatch("the image has no levels")
    first, flags = levels[0], ty["flags"]
    axes = _AXES.get(ty["dim"], ["rows", "columns"])
    shrinking = len(axes) - (ty["dim"] == "cube")
    if "arrayed" in flags and ty["dim"] != "cube":
        axes = ["layers", *axes]
    size = first.shape[: len(axes)]
    if "multisampled" in flags:
        axes = [*axes, "samples"]
    if first.ndim - len(axes) not in (0, 1):
        raise Mismatch(
            f"the array needs the axes {', '.join(axes)} and then any channels, "
            f"but has the shape {first.shape}"
        )
    channels = first.shape[-1] if first.ndim > len(axes) else 1
    if format is None and ty["format"] != "unknown":
        format = ty["format"]
    format = format or _default_format(first.dtype, channels, ty["element"])
    _check_format(format, first.dtype, channels, ty["element"])
    for level, array in enumerate(levels):
        halved = [max(length >> level, 1) for length in size[-shrinking:]]
        shape = (*size[:-shrinking], *halved, *first.shape[len(size) :])
        if (array.shape, array.dtype.name) != (shape, first.dtype.name):
            raise Mismatch(
                f"level {level} must be {shape} of {first.dtype.name}, "
                f"not {array.shape} of {array.dtype.name}"
            )
    kind = _KINDS.get(ty["dim"])
    image = {
        "format": format,
        "size": size[::-1],
        "levels": len(levels),
        "samples": first.shape[len(size)] if "multisampled" in flags else 1,
    }
    return {**image, "kind": kind + "_array" * ("arrayed" in flags)} if kind else image


def attributes(array: Array, format: str | None, ty: Type) -> Iterator[tuple[str, Array]]:
    """The format and the rows of each location of a vertex shader's input."""
    if array.ndim == 0:
        raise Mismatch("it needs a row for each vertex")
    if array.ndim == 1 and format is None and (ty["kind"] != "scalar" or ty.get("array")):
        raise Mismatch("the input has several components, so it needs a row for each vertex")
    # A matrix or an array takes a location for each column or element.
    is_split = array.ndim > 2 or (array.ndim == 2 and ty["kind"] == "scalar" and ty.get("array"))
    parts = [
        array[(slice(None), *at)] for at in np.ndindex(array.shape[1 : max(array.ndim - 1, 2)])
    ]
    for part in parts if is_split else [array]:
        rows = part[:, None] if part.ndim == 1 else part
        if format is None:
            yield from _converted(rows, ty["element"])
        else:
            _check_format(format, rows.dtype, rows.shape[1], ty["element"])
            yield format, rows


def _converted(rows: Array, element: str) -> Iterator[tuple[str, Array]]:
    """The same values in 32-bit channels. A shader only reads them, so a copy loses nothing."""
    declared = element_dtype("f32" if is_beyond_numpy(element) else element)
    if not 1 <= rows.shape[1] <= 4 or rows.dtype.kind not in "biuf":
        raise Mismatch(f"a row holds 1 to 4 numbers, not {rows.shape[1]} of {rows.dtype.name}")
    if declared.kind == "f" and rows.dtype.kind in "iu" and rows.itemsize <= 2:
        raise Mismatch(
            f"{rows.dtype.name} may be meant as normalized, so give an `Attribute` a format"
        )
    with np.errstate(all="ignore"):
        values = rows.astype(f"<{declared.kind}{max(declared.itemsize, 4)}", order="C")
        held = values.astype(declared)
    is_kept = np.isfinite(held) == np.isfinite(rows) if declared.kind == "f" else held == rows
    if not is_kept.all():
        raise Mismatch(f"the shader's {declared} cannot hold {rows[~is_kept][0]}")
    words = values.view("<u4") if values.itemsize == 8 else values
    for start in range(0, words.shape[1], 4):
        part = words[:, start : start + 4]
        if part.shape[1] == 3:
            # No format has three channels, and a fourth that is missing reads as 1.
            part = np.concatenate([part, np.ones_like(part[:, :1])], axis=1)
        yield _default_format(part.dtype, part.shape[1], element), part
