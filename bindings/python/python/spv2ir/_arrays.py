"""Moves the content of arrays into a run, and back out of it.

A run sees an array's elements in C order and little-endian, however NumPy stores them.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import BindingError

Array: TypeAlias = NDArray[Any]

# How hard NumPy may look for an element that two arrays share.
_OVERLAP_WORK = 1 << 20


def as_array(label: str, value: object) -> Array:
    """An array on the memory of `value`. It is read-only if writing would not reach `value`."""
    if isinstance(value, np.ma.MaskedArray):
        raise BindingError(f"{label}: a masked array's mask would be ignored; give its `.data`")
    if isinstance(value, np.generic):
        array = np.array(value)
        array.flags.writeable = False
    elif isinstance(value, np.ndarray):
        array = np.asarray(value)
    else:
        try:
            array = np.asarray(memoryview(value))  # type: ignore[arg-type]
        except TypeError:
            raise BindingError(
                f"{label}: expected a NumPy array, not {type(value).__name__}"
            ) from None
    if array.dtype.hasobject or array.dtype.kind not in "biufcV":
        raise BindingError(f"{label}: an array of {array.dtype} holds no plain numbers")
    return array


def _portable(array: Array) -> tuple[Array, np.dtype[Any]]:
    """A view to copy from or to, and the dtype of the copy."""
    little = array.dtype.newbyteorder("<")
    if little != array.dtype:
        return array, little
    # NumPy copies a structured array field by field, which leaves out the padding.
    whole = np.dtype((np.void, array.itemsize)) if array.dtype.names else array.dtype
    return array.view(whole), whole


def to_bytes(array: Array) -> bytes:
    view, dtype = _portable(array)
    if view.dtype == dtype:
        return view.tobytes()
    copy = np.zeros(view.shape, dtype)
    copy[...] = view
    return copy.tobytes()


def store(arrays: Iterable[Array], content: bytes) -> None:
    """Undoes `to_bytes`, for arrays that follow one another in `content`."""
    offset = 0
    for array in arrays:
        view, dtype = _portable(array)
        view[...] = np.frombuffer(content, dtype, array.size, offset).reshape(array.shape)
        offset += array.nbytes


def has_fields(value: object) -> bool:
    return isinstance(value, np.ndarray | np.generic) and bool(value.dtype.names)


def identity(array: Array) -> object:
    """It is equal for arrays that give a run the same memory in the same order."""
    is_plain = array.flags.c_contiguous and array.dtype == array.dtype.newbyteorder("<")
    order = array.nbytes if is_plain else (array.shape, array.strides, array.dtype)
    return array.ctypes.data, order, array.flags.writeable


def overlap(a: Array, b: Array) -> bool:
    try:
        return bool(np.shares_memory(a, b, max_work=_OVERLAP_WORK))  # type: ignore[arg-type, unused-ignore]
    except RuntimeError:
        return True


def overlaps_itself(array: Array) -> bool:
    """Whether two of its elements may lie at one address, as in a broadcast or a sliding window."""
    reach = array.itemsize
    axes = zip(map(abs, array.strides), array.shape, strict=True)
    for stride, length in sorted(axis for axis in axes if axis[1] > 1):
        if stride < reach:
            return True
        reach += stride * (length - 1)
    return False


def to_json(value: Any) -> Any:
    """Numbers, and lists and dicts of them, in the form that a job has."""
    if isinstance(value, np.ndarray | np.generic):
        array: Any = np.asarray(value)
        if not array.dtype.names:
            value = array.tolist()
        else:
            value = list(array) if array.ndim else {it: array[it] for it in array.dtype.names}
    if isinstance(value, Mapping):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [to_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    # The job's reader names the place of whatever is no number.
    return value if value is None or isinstance(value, int | float | str) else repr(value)
