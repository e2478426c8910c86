"""Turns Python's values into a job, runs it, and gives the results back to the arrays."""

from __future__ import annotations

import json
import math
import re
import sys
from array import array as PyArray
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, NamedTuple, TextIO

import numpy as np

from . import _arrays, _core, _interface, _members, _texels
from ._arrays import Array, as_array, has_fields, to_bytes, to_json
from ._errors import BindingError, error_of_run
from ._interface import Declaration, Stage
from ._layout import Layouts, Mismatch, Type
from ._resources import Attribute, Image, Local, Raw, Sampler

_LAYOUT_ADVICE = "; `spv2ir.zeros` makes an array that fits, and `Raw` binds any bytes unchecked"


class _Buffer(NamedTuple):
    label: str
    fields: dict[str, Any]
    # The arrays that hold its content, one after another. It has none if `fields` gives that.
    arrays: list[Array]
    # Whether the program reaches the arrays' memory, rather than a copy that is made at the launch.
    is_shared: bool


class Rows(NamedTuple):
    """How many vertices or instances an attribute has values for."""

    label: str
    length: int
    per_instance: bool


@contextmanager
def _about(label: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except Mismatch as mismatch:
        raise BindingError(f"{label}: {mismatch}{advice}") from None


def _checked(label: str, value: object, types: Sequence[tuple[Layouts, Type | None]]) -> Array:
    """The array of `value`, which must suit one of the types that alias its memory."""
    array = as_array(label, value.array if isinstance(value, Raw) else value)
    if isinstance(value, Raw | bytes | bytearray):
        return array
    mismatches = []
    for layouts, ty in types:
        try:
            if ty is not None:
                layouts.check(array.dtype, array.shape, ty)
            return array
        except Mismatch as mismatch:
            mismatches.append(mismatch)
    raise BindingError(f"{label}: {mismatches[0]}{_LAYOUT_ADVICE}")


def _sampler(label: str, value: object) -> dict[str, Any]:
    if not isinstance(value, Sampler):
        raise BindingError(f"{label}: expected a `Sampler`, not {type(value).__name__}")
    return {**asdict(value), "max_lod": None if value.max_lod == math.inf else value.max_lod}


def _levels(label: str, image: Image) -> list[Array]:
    if not isinstance(image.format, str | None):
        raise BindingError(f"{label}: `format` is a name, not {type(image.format).__name__}")
    levels = image.texels if isinstance(image.texels, list | tuple) else [image.texels]
    return [as_array(label, level) for level in levels]


class Job:
    """The work of some stages, as it is being put together."""

    def __init__(self, *stages: Stage) -> None:
        self._stages = stages
        self._buffers: list[_Buffer] = []
        # Which of the buffers each array is that is bound as plain memory.
        self._positions: dict[object, int] = {}
        self._push: bytes | None = None
        self.fields: dict[str, Any] = {}

    def _add(self, label: str, fields: dict[str, Any], *arrays: Array, shared: bool = True) -> None:
        # The bytes go beside the JSON.
        content = {"type": "u8", "data": []} if arrays else {}
        self._buffers.append(_Buffer(label, {**fields, **content}, list(arrays), shared))

    def _add_memory(self, label: str, place: dict[str, Any], array: Array) -> None:
        """An array that is bound again is one buffer, as a program that works in place needs."""
        position = self._positions.setdefault(_arrays.identity(array), len(self._buffers))
        if position == len(self._buffers):
            self._add(label, {**place, "also": []}, array)
        else:
            first = self._buffers[position]
            first.fields["also"].append(place)
            self._buffers[position] = first._replace(label=f"{first.label} and {label}")

    def _add_sampler(self, label: str, place: dict[str, Any], value: object) -> None:
        self._add(label, {**place, "sampler": _sampler(label, value)})

    def _add_image(
        self, label: str, place: dict[str, Any], value: Any, ty: Type, has_sampler: bool
    ) -> None:
        image = value if isinstance(value, Image) else Image(as_array(label, value))
        levels = _levels(label, image)
        with _about(label):
            fields = {**place, "image": _texels.describe(levels, image.format, ty)}
        if has_sampler:
            fields["sampler"] = _sampler(label, image.sampler or Sampler())
        elif image.sampler:
            raise BindingError(f"{label}: the module takes this image's sampler separately")
        self._add(label, fields, *levels)

    def bind(self, bindings: Mapping[Any, object]) -> None:
        for key, value in bindings.items():
            place, found = _interface.descriptor(self._stages, key)
            label, count = f"bindings[{key!r}]", found[0].item["count"]
            if len(place) == 3:
                items = [(place[2], label, value)]
            elif found[0].item["type"].get("array") and isinstance(value, list | tuple):
                items = [(index, f"{label}[{index}]", it) for index, it in enumerate(value)]
            elif count == 1:
                items = [(0, label, value)]
            else:
                raise BindingError(f"{label}: it is an array of descriptors, so give a list")
            for index, name, item in items:
                if count is not None and index >= count:
                    raise BindingError(f"{name}: the module declares {count} descriptors there")
                fields = {"set": place[0], "binding": place[1], "index": index}
                self._add_descriptor(name, fields, item, found)

    def _add_descriptor(
        self, label: str, place: dict[str, Any], value: object, found: list[Declaration]
    ) -> None:
        kinds = {it.type["kind"]: it.type for it in found}
        if image := kinds.get("sampled_image") or kinds.get("image"):
            self._add_image(label, place, value, image, set(kinds) != {"image"})
        elif "sampler" in kinds:
            self._add_sampler(label, place, value)
        elif isinstance(value, Mapping):
            for it in found:
                value = _members.normalized(label, value, it.layouts, it.type)
            self._add(label, {**place, "members": value})
        else:
            types = [(it.layouts, it.type) for it in found]
            self._add_memory(label, place, _checked(label, value, types))

    def pass_arguments(self, values: Sequence[object]) -> None:
        [stage] = self._stages
        arguments = stage.entry["arguments"]
        if len(values) != len(arguments):
            advice = "" if stage.entry["stage"] == "kernel" else "; a shader takes `bindings`"
            raise BindingError(
                f"{stage.entry['name']!r} takes {len(arguments)} arguments, "
                f"not {len(values)}{advice}"
            )
        for position, (argument, value) in enumerate(zip(arguments, values, strict=True)):
            label = f"argument {position}" + f" ({argument['name']!r})" * bool(argument["name"])
            self._add_argument(
                label, {"arg": position}, value, Declaration(argument, stage.layouts)
            )

    def _add_argument(
        self, label: str, place: dict[str, Any], value: Any, declared: Declaration
    ) -> None:
        kind, ty, layouts = declared.item["kind"], declared.item["type"], declared.layouts
        if (kind == "local") != isinstance(value, Local):
            raise BindingError(f"{label}: a `Local` is for exactly the pointers to local memory")
        if kind == "local":
            self._add(label, {**place, "local_bytes": value.bytes})
        elif kind == "sampler":
            self._add_sampler(label, place, value)
        elif kind == "image":
            self._add_image(label, place, value, ty, False)
        elif kind == "buffer":
            self._add_memory(label, place, _checked(label, value, [(layouts, layouts.behind(ty))]))
        elif isinstance(value, Raw | bytes | bytearray) or has_fields(value):
            array = _checked(label, value, [(layouts, ty)])
            self._add(label, {**place, "by_value": True}, array, shared=False)
        elif value is None:
            raise BindingError(f"{label}: expected a value, not None")
        else:
            value = _members.normalized(label, value, layouts, ty)
            self._add(label, {**place, "by_value": True, "members": value})

    def push(self, value: object) -> None:
        if value is None:
            return
        found = _interface.declarations(self._stages, "push_constants")
        if not found:
            raise BindingError("push: the module has no push constants")
        if not isinstance(value, Mapping):
            blocks = [(it.layouts, it.type) for it in _interface.counting(found)]
            self._push = to_bytes(_checked("push", value, blocks))
            return
        members = {str(name): item for name, item in value.items()}
        for block in found:
            for position, member in enumerate(block.layouts.members(block.type)):
                name, ty = member["name"] or str(position), member["type"]
                is_address = ty["kind"] == "pointer" or ty == {"kind": "scalar", "element": "u64"}
                item = members.get(name)
                is_memory = isinstance(item, Raw | bytes | bytearray | memoryview | PyArray) or (
                    isinstance(item, np.ndarray) and (item.ndim > 0 or has_fields(item))
                )
                if is_address and is_memory and not ty.get("array"):
                    label, types = f"push[{name!r}]", [(block.layouts, block.layouts.behind(ty))]
                    place = {"address_in": {"push_offset": member["offset"]}}
                    self._add_memory(label, place, _checked(label, members.pop(name), types))
        for block in _interface.counting(found):
            members = _members.normalized("push", members, block.layouts, block.type)
        self.fields["push"] = {"members": members}

    def add_attribute(self, key: object, value: Any) -> Rows:
        label = f"attributes[{key!r}]"
        first, item = self._stages[0].located("inputs", key)
        given = value if isinstance(value, Attribute) else Attribute(value)
        is_list = isinstance(given.values, list | tuple | range)
        try:
            values = np.asarray(given.values) if is_list else given.values
        except ValueError:
            raise BindingError(f"{label}: its rows differ in length") from None
        array = as_array(label, values)
        with _about(label):
            parts = list(_texels.attributes(array, given.format, item["type"]))
        if first + len(parts) > item["location"] + item["locations"]:
            raise BindingError(f"{label}: the shape {array.shape} is too much for this input")
        for location, (format, rows) in enumerate(parts, first):
            fields = {"location": location, "format": format, "per_instance": given.per_instance}
            self._add(label, {"attribute": fields}, rows, shared=False)
        return Rows(label, len(array), given.per_instance)

    def add_target(self, key: object, value: Any) -> tuple[int, ...]:
        """Gives its width and height. The key of the depth target is None."""
        label = "depth" if key is None else f"targets[{key!r}]"
        ty = {"dim": "d2", "flags": [], "format": "d32f", "element": "f32"}
        fields = {}
        if key is not None:
            if len(self._stages) < 2:
                raise BindingError(f"{label}: a colour target needs a fragment shader")
            fields["location"], item = self._stages[1].located("outputs", key)
            ty.update(format="unknown", element=item["type"]["element"])
        image = value if isinstance(value, Image) else Image(as_array(label, value))
        levels = _levels(label, image)
        with _about(label):
            if len(levels) > 1 or image.sampler:
                raise Mismatch("a target has one level and no sampler")
            if key is None and image.format not in (None, ty["format"]):
                raise Mismatch(f"its format is {ty['format']}, not {image.format}")
            described = _texels.describe(levels, image.format, ty)
        self._add(label, {"target": {**fields, "format": described["format"]}}, *levels)
        return tuple(described["size"])

    def add_feedback(self, number: int, value: object) -> None:
        label = f"feedback[{number!r}]"
        array = as_array(label, value.array if isinstance(value, Raw) else value)
        vertex = self._stages[0]
        # Reflection does not say which outputs a buffer captures, so any of their types will do.
        elements = sorted({it["type"].get("element", "f32") for it in vertex.entry["outputs"]})
        if elements and not array.dtype.names:
            types = [(vertex.layouts, {"kind": "scalar", "element": it}) for it in elements]
            _checked(label, value, types)
        self._add(label, {"feedback": {"buffer": number}}, array)

    def run(self, subgroup_size: int | None, log: TextIO | None, checks: dict[str, Any]) -> None:
        modules = [stage.module for stage in self._stages]
        sizes = {subgroup_size, *(module._code.subgroup_size for module in modules)} - {None}
        if len(sizes) > 1:
            raise BindingError(
                "a prepared module runs only with its profile's subgroup size, "
                f"but this run has {' and '.join(sorted(map(str, sizes)))}"
            )
        buffers = [buffer.fields for buffer in self._buffers]
        fields = {**self.fields, "subgroup_size": min(sizes, default=None), "buffers": buffers}  # type: ignore[type-var]
        contents = [
            b"".join(map(to_bytes, it.arrays)) if it.arrays else None for it in self._buffers
        ]
        stages = [(module._declared, module._code) for module in modules]
        try:
            job = json.dumps(to_json(fields))
            changes, printed, report = _core.interpret(job, stages, contents, self._push, checks)
        except BindingError as error:
            raise BindingError(self._in_our_terms(error.message)) from None
        if printed:
            print(printed.decode(errors="replace"), end="", file=log or sys.stdout)
        if report:
            raise error_of_run(report, [buffer.label for buffer in self._buffers])
        written = [it for it in zip(self._buffers, changes, strict=True) if it[1] is not None]
        for buffer, _ in written:
            self._check_that_it_takes_writes(buffer)
        for buffer, content in written:
            _arrays.store(buffer.arrays, content or b"")

    def _in_our_terms(self, message: str) -> str:
        message = re.sub(r"^(push)\.members", r"\1", message)
        return re.sub(
            r"^buffers\[(\d+)\](\.members)?", lambda it: self._buffers[int(it[1])].label, message
        )

    def _check_that_it_takes_writes(self, buffer: _Buffer) -> None:
        start = f"{buffer.label}: the program writes to it, but"
        if not buffer.arrays:
            raise BindingError(
                f"{start} a dict takes no results; give an array from `spv2ir.zeros`"
            )
        for array in buffer.arrays:
            if not array.flags.writeable:
                raise BindingError(f"{start} it is read-only; give a copy")
            if _arrays.overlaps_itself(array):
                raise BindingError(f"{start} its elements share memory; give a copy")
            for other in self._buffers:
                is_rival = other.is_shared and other is not buffer
                if is_rival and any(_arrays.overlap(array, it) for it in other.arrays):
                    raise BindingError(
                        f"{start} it shares memory with {other.label}, which is not the same "
                        "buffer; give a copy for one of them"
                    )
