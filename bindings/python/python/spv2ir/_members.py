"""Brings a value that is given by its members into the form that a job has for its type."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import has_fields
from ._errors import BindingError
from ._layout import Layouts, Type, element_dtype, is_beyond_numpy, member_names, suits


def normalized(label: str, value: Any, layouts: Layouts, ty: Type) -> Any:
    """Each struct becomes a dict, and each typed small float its bits. The job checks the rest."""
    is_array = isinstance(value, np.ndarray) and value.ndim > 0
    is_sequence = is_array or isinstance(value, list | tuple | range)
    if members := layouts.members(ty):
        types = dict(zip(member_names(members), (it["type"] for it in members), strict=True))
        if is_sequence:
            if len(value) != len(types):
                raise BindingError(f"{label}: it has {len(types)} members, not {len(value)}")
            value = dict(zip(types, value, strict=True))
        elif has_fields(value):
            value = {name: value[name] for name in value.dtype.names}
        if not isinstance(value, Mapping):
            return value
        given = {str(name): item for name, item in value.items()}
        for name in filter(types.__contains__, given):
            given[name] = normalized(f"{label}.{name}", given[name], layouts, types[name])
        return given
    if ty["kind"] == "pointer" and is_array and not ty.get("array"):
        raise BindingError(f"{label}: only a member of `push` itself takes an array for a pointer")
    if ty["kind"] != "struct" and not is_beyond_numpy(ty.get("element") or "u64"):
        return value
    inner = {**ty, "array": ty.get("array", [])[1:]}
    if is_sequence:
        return [normalized(f"{label}[{at}]", it, layouts, inner) for at, it in enumerate(value)]
    if isinstance(value, Mapping) and "fill" in value:
        return {**value, "fill": normalized(f"{label}.fill", value["fill"], layouts, inner)}
    return value if ty["kind"] == "struct" else _bits(value, ty["element"])


def _bits(value: object, element: str) -> object:
    """A NumPy number that an array could hold there gives its bits, and any other its value."""
    if isinstance(value, np.ndarray | np.generic) and suits(value.dtype, element):
        native = np.asarray(value, value.dtype.newbyteorder("="))
        return hex(native.view(element_dtype(element)).item())
    return value
