"""Compares NumPy's dtypes with the types that a module declares, as reflection gives them."""

from __future__ import annotations

import math
import re
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Type: TypeAlias = dict[str, Any]
DType: TypeAlias = np.dtype[Any]

_KINDS = {"f": "f", "u": "u", "s": "i", "i": "i"}
# What the package ml_dtypes calls the formats that NumPy lacks.
_ML_DTYPES = {"bf16": "bfloat16", "e4m3": "float8_e4m3fn", "e5m2": "float8_e5m2"}


class Mismatch(Exception):
    """Why an array's bytes would not mean to the module what they mean to NumPy."""


class _Contents(NamedTuple):
    elements: frozenset[str]
    # The bytes that hold numbers, and the end of the last. A runtime array counts as empty.
    used: int
    end: int
    has_runtime_array: bool
    has_padding: bool


def element_dtype(element: str) -> DType:
    """An unsigned integer stands in for a format that NumPy lacks."""
    if match := re.fullmatch(r"([usi])(8|16|32|64)|(f)(16|32|64)", element):
        kind, bits = filter(None, match.groups())
        return np.dtype(f"{_KINDS[kind]}{int(bits) // 8}")
    return np.dtype(bool if element == "bool" else "u2" if "16" in element else "u1")


def is_float(element: str) -> bool:
    return not re.fullmatch(r"[usi]\d+|bool", element)


def is_beyond_numpy(element: str) -> bool:
    return is_float(element) and element_dtype(element).kind != "f"


def dtype_name(element: str) -> str:
    name = element_dtype(element).name
    return f"{element} (or its bits as {name})" if is_beyond_numpy(element) else name


def suits(dtype: DType, element: str) -> bool:
    """An integer's sign makes no difference to its bits, and a complex number is two floats."""
    kind, size = ("f", dtype.itemsize // 2) if dtype.kind == "c" else (dtype.kind, dtype.itemsize)
    declared = element_dtype(element)
    if size != declared.itemsize:
        return False
    if is_beyond_numpy(element):
        return kind in "iu" or dtype.name == _ML_DTYPES.get(element)
    return kind == "f" if declared.kind == "f" else kind in "biu"


def _element_of(array: Type) -> Type:
    return {**array, "array": array["array"][1:]}


def member_names(members: list[Type]) -> list[str]:
    return [member["name"] or str(position) for position, member in enumerate(members)]


def _matrix_shape(matrix: Type) -> tuple[int, int]:
    """The number of its vectors in memory, and their length."""
    shape = matrix["columns"], matrix["rows"]
    return shape[::-1] if matrix["row_major"] else shape


class Layouts:
    """The layouts of one module's types."""

    def __init__(self, structs: list[Type]) -> None:
        self._structs = structs
        self._known: dict[int, _Contents] = {}

    def members(self, ty: Type) -> list[Type]:
        is_struct = ty["kind"] == "struct" and not ty.get("array")
        return self._structs[ty["index"]]["members"] if is_struct else []

    def names(self, block: Type) -> list[str]:
        """What a shader's source may call a block that has no name as a variable."""
        members = self.members(block)
        names = [self._structs[block["index"]]["name"]] if members else []
        return [*names, members[0]["name"]] if len(members) == 1 else names

    def behind(self, pointer: Type) -> Type | None:
        """The type of the memory that a pointer leads to, which may hold many of its pointee."""
        ty: Type | None = pointer.get("pointee")
        if ty is None or self._contents(ty).has_runtime_array:
            return ty
        if dimensions := ty.get("array", []):
            stride = dimensions[0]["length"] * dimensions[0]["stride"]
        elif ty["kind"] == "struct":
            stride = self._structs[ty["index"]]["size"]
        else:
            stride = self._contents(ty).end
            stride = stride // 3 * 4 if ty.get("components") == 3 else stride
        return {**ty, "array": [{"length": None, "stride": stride}, *dimensions]}

    def _unwrapped(self, ty: Type) -> Type:
        """The array that is all of a block, or else the type itself."""
        inner = ty
        while len(members := self.members(inner)) == 1 and members[0]["offset"] == 0:
            inner = members[0]["type"]
        return inner if inner.get("array") else ty

    def _contents(self, ty: Type) -> _Contents:
        if ty.get("array"):
            length, stride = ty["array"][0]["length"], ty["array"][0]["stride"] or 0
            one = self._contents(_element_of(ty))
            end = (length - 1) * stride + one.end if length else 0
            is_padded = one.has_padding or (length != 1 and stride > one.used)
            return _Contents(one.elements, one.used * (length or 0), end, not length, is_padded)
        if ty["kind"] == "struct":
            if ty["index"] not in self._known:
                self._known[ty["index"]] = self._struct_contents(self.members(ty))
            return self._known[ty["index"]]
        element = ty.get("element") or "u64"
        size = element_dtype(element).itemsize
        count, length = (
            _matrix_shape(ty) if ty["kind"] == "matrix" else (1, ty.get("components", 1))
        )
        used, end = count * length * size, (count - 1) * ty.get("stride", 0) + length * size
        return _Contents(frozenset([element]), used, end, False, used < end)

    def _struct_contents(self, members: list[Type]) -> _Contents:
        parts = [self._contents(member["type"]) for member in members]
        ends = (member["offset"] + part.end for member, part in zip(members, parts, strict=True))
        used, end = sum(part.used for part in parts), max(ends, default=0)
        return _Contents(
            frozenset().union(*(part.elements for part in parts)),
            used,
            end,
            any(part.has_runtime_array for part in parts),
            used < end or any(part.has_padding for part in parts),
        )

    def check(self, dtype: DType, shape: tuple[int, ...], ty: Type) -> None:
        """Raises `Mismatch` unless such an array has each number where `ty` has it."""
        inner = self._unwrapped(ty)
        if not dtype.names:
            return self._check_plain(dtype, shape, inner)
        try:
            self._check_fields(dtype, ty)
            if math.prod(shape) > 1 and not ty.get("array"):
                raise Mismatch(
                    f"the module declares one struct, and the array has the shape {shape}"
                )
        except Mismatch:
            if inner is ty:
                raise
            self._check_fields(dtype, inner)

    def _check_plain(self, dtype: DType, shape: tuple[int, ...], ty: Type) -> None:
        contents = self._contents(ty)
        if not all(suits(dtype, element) for element in contents.elements):
            declared = " and ".join(sorted({dtype_name(it) for it in contents.elements}))
            raise Mismatch(f"the module declares {declared}, but the array holds {dtype.name}")
        if contents.has_padding:
            self._check_padding(dtype, shape, ty, contents)
        # With 3 for 4 or 4 for 3, every row but the first would start inside a vector.
        width = self._vector_stride(ty) // dtype.itemsize
        if len(shape) > 1 and {shape[-1], width} == {3, 4}:
            raise Mismatch(
                f"the module's vectors are {width} numbers apart, but the array has the shape {shape}"
            )

    def _vector_stride(self, ty: Type) -> int:
        """The bytes between the vectors of a matrix or an array that is all of `ty`, or else 0."""
        stride = ty["array"][-1]["stride"] if ty.get("array") else 0
        if ty["kind"] == "struct":
            members = self._structs[ty["index"]]["members"]
            return self._vector_stride(members[0]["type"]) if len(members) == 1 else 0
        return {"matrix": ty.get("stride"), "vector": stride}.get(ty["kind"]) or 0

    def _check_padding(
        self, dtype: DType, shape: tuple[int, ...], ty: Type, contents: _Contents
    ) -> None:
        if ty.get("array"):
            stride = ty["array"][0]["stride"]
            rows = (dtype.itemsize * math.prod(shape[axis:]) for axis in range(1, len(shape) + 1))
            if stride not in rows:
                raise Mismatch(
                    f"the module pads each element to {stride} bytes, so the array needs the shape "
                    f"(n, {stride // dtype.itemsize}), not {shape}"
                )
        elif contents.has_runtime_array or dtype.itemsize * math.prod(shape) < contents.end:
            raise Mismatch(f"the module's layout has padding, which the shape {shape} leaves out")

    def _check_fields(self, dtype: DType, ty: Type) -> None:
        if ty.get("array"):
            stride = ty["array"][-1]["stride"]
            if stride != dtype.itemsize:
                raise Mismatch(
                    f"the module's elements are {stride} bytes apart, "
                    f"but the dtype's itemsize is {dtype.itemsize}"
                )
            return self._check_fields(dtype, {**ty, "array": []})
        fields = {name: field[:2] for name, field in (dtype.fields or {}).items()}
        members = self.members(ty) or [{"name": "", "offset": 0, "type": ty}]
        for name, member in zip(member_names(members), members, strict=True):
            if name in fields and fields[name][1] != member["offset"]:
                raise Mismatch(
                    f"the module has {name!r} at byte {member['offset']}, "
                    f"but the dtype has it at byte {fields[name][1]}"
                )
            try:
                self._check_member({at: it for it, at in fields.values()}, member, ty)
            except Mismatch as mismatch:
                raise Mismatch(f"in the member {name!r}, {mismatch}") from None

    def _check_member(self, fields: dict[int, DType], member: Type, parent: Type) -> None:
        ty, offset = member["type"], member["offset"]
        while True:
            if (field := fields.get(offset)) is None or (field.base.names and ty is parent):
                raise Mismatch(f"no field of the dtype has the numbers at byte {offset}")
            self.check(field.base, field.shape, ty)
            # Numbers with no padding between them may be spread over several fields.
            offset += field.itemsize
            end = member["offset"] + self._contents(ty).end
            if field.base.names or not field.itemsize or offset >= end:
                return

    def zeros(self, ty: Type, count: int) -> np.ndarray[Any, DType]:
        """An array with the layout of `ty`, in which a runtime array has `count` elements."""
        return np.zeros((), self._dtype(self._unwrapped(ty), count))

    def _dtype(self, ty: Type, count: int, room: int = 0) -> DType:
        """It is padded to `room` bytes."""
        if ty.get("array"):
            length, stride = ty["array"][0]["length"], ty["array"][0]["stride"]
            one = self._dtype(_element_of(ty), count, stride)
            return np.dtype((one.base, (count if length is None else length, *one.shape)))
        if ty["kind"] == "struct":
            members = self.members(ty)
            formats = [self._dtype(member["type"], count) for member in members]
            offsets = [member["offset"] for member in members]
            ends = [at + it.itemsize for at, it in zip(offsets, formats, strict=True)]
            fields = {"names": member_names(members), "formats": formats, "offsets": offsets}
            return np.dtype({**fields, "itemsize": max(room, 1, *ends)})  # type: ignore[call-overload, no-any-return, unused-ignore]
        number = element_dtype(ty.get("element") or "u64")
        if ty["kind"] == "matrix":
            return np.dtype((number, (_matrix_shape(ty)[0], ty["stride"] // number.itemsize)))
        length = max(ty.get("components", 1), room // number.itemsize)
        return number if length == 1 else np.dtype((number, (length,)))
