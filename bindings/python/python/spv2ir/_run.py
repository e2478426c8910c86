"""Dispatches and draws on NumPy arrays."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, SupportsIndex, TextIO, TypeAlias

import numpy as np

from . import _interface
from ._arrays import Array, to_json
from ._errors import BindingError
from ._interface import Stage
from ._job import Job, Rows
from ._module import Module
from ._resources import Image

Extent: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def run(
    module: Module,
    /,
    *arguments: object,
    bindings: Mapping[Any, object] | None = None,
    push: object = None,
    groups: Extent | None = None,
    local: Extent | None = None,
    global_offset: Extent | None = None,
    entry: str | None = None,
    subgroup_size: int | None = None,
    check_races: bool = False,
    check_alignment: bool = False,
    check_divergence: bool = False,
    max_steps: int | None = None,
    max_memory: int | None = None,
    trace: Extent | None = None,
    log: TextIO | None = None,
) -> None:
    """Runs a compute shader or a kernel on the CPU, and leaves its results in the arrays.

    `arguments` are an OpenCL kernel's. `bindings` has a shader's descriptors, each by its name, its
    binding in set 0, `(set, binding)` or `(set, binding, index)`. `push` is a dict of members, or
    an array. `groups` counts workgroups, and `local` is their size where the module leaves it open.
    `trace` is a global id. It and `printf` write to `log`, which is `sys.stdout` by default.

    Raises `BindingError` if the values do not fit the module, and `Fault` if the program does
    something undefined or passes a limit. No array has changed then.
    """
    stage = Stage(module, ["compute", "kernel"], entry)
    job = Job(stage)
    job.fields.update(module="", entry=stage.entry["name"])
    extents = {"groups": groups, "local": local, "global_offset": global_offset}
    job.fields.update({name: _numbers(name, it) for name, it in extents.items() if it is not None})
    job.pass_arguments(arguments)
    job.bind(_dict("bindings", bindings))
    job.push(push)
    checks = _checks(check_races, check_alignment, check_divergence, max_steps, max_memory)
    checks["trace"] = None if trace is None else [*_numbers("trace", trace), 0, 0][:3]
    job.run(subgroup_size, log, checks)


def draw(
    vertex: Module,
    fragment: Module | None = None,
    /,
    *,
    attributes: Mapping[Any, object] | None = None,
    targets: Mapping[Any, Array | Image] | None = None,
    depth: Array | None = None,
    feedback: Mapping[int, object] | None = None,
    bindings: Mapping[Any, object] | None = None,
    push: object = None,
    vertices: int | None = None,
    instances: int = 1,
    first_vertex: int = 0,
    first_instance: int = 0,
    subgroup_size: int | None = None,
    check_races: bool = False,
    check_alignment: bool = False,
    check_divergence: bool = False,
    max_steps: int | None = None,
    max_memory: int | None = None,
    trace: Extent | None = None,
    log: TextIO | None = None,
) -> None:
    """Draws a list of triangles on the CPU, into the arrays of `targets` and `depth`.

    `attributes` and `targets` go by location or name, and `feedback` by the buffer's number.
    Without `vertices`, the attributes give their number. `trace` is a pixel `(x, y)` or a vertex's
    index. The other arguments and the exceptions are those of `run`.
    """
    stages = [Stage(vertex, ["vertex"], None)]
    stages += [Stage(fragment, ["fragment"], None)] if fragment is not None else []
    job = Job(*stages)
    rows = [job.add_attribute(key, value) for key, value in _dict("attributes", attributes).items()]
    ranges = _ranges(rows, vertices, instances, first_vertex, first_instance)
    sizes = {job.add_target(key, value) for key, value in _dict("targets", targets).items()}
    sizes |= set() if depth is None else {job.add_target(None, depth)}
    if len(sizes) > 1:
        raise BindingError(f"the targets differ in width and height: {sorted(sizes)}")
    for number, value in _dict("feedback", feedback).items():
        job.add_feedback(number, value)
    job.bind(_dict("bindings", bindings))
    job.push(push)
    job.fields["stages"] = [{"module": "", "entry": stage.entry["name"]} for stage in stages]
    job.fields["draw"] = {**ranges, "size": sizes.pop() if sizes else (1, 1)}
    checks = _checks(check_races, check_alignment, check_divergence, max_steps, max_memory)
    checks["trace"] = None if trace is None else _numbers("trace", trace, most=2)
    job.run(subgroup_size, log, checks)


def zeros(module: Module, key: object, count: int = 0, *, entry: str | None = None) -> Array:
    """An array of zeros with the layout of a buffer, padding included.

    `key` is a key of `bindings`, or a kernel's argument by position or name. `count` is the length
    of the buffer's runtime array. A struct gives a structured dtype with the members' names.
    """
    stage = Stage(module, None, entry)
    if stage.entry["stage"] != "kernel":
        found = _interface.descriptor([stage], key)[1]
        ty = next((it.type for it in found if it.item["size"] is not None), None)
    elif named := [it for at, it in enumerate(stage.entry["arguments"]) if key in (at, it["name"])]:
        argument = named[0]
        is_value = argument["kind"] == "value"
        ty = argument["type"] if is_value else stage.layouts.behind(argument["type"])
    else:
        raise BindingError(f"the kernel has no argument {key!r}")
    if ty is None:
        raise BindingError(f"the module declares no layout for {key!r}")
    return stage.layouts.zeros(ty, _count("count", count))


def _ranges(
    rows: list[Rows], vertices: int | None, instances: int, first_vertex: int, first_instance: int
) -> dict[str, int]:
    """The vertices and instances of a draw, for which each attribute must have rows."""
    given = {"instances": instances, "first_vertex": first_vertex, "first_instance": first_instance}
    ranges = {name: _count(name, value) for name, value in given.items()}
    if vertices is None:
        counts = sorted({it.length for it in rows if not it.per_instance})
        if len(counts) != 1:
            raise BindingError(f"give `vertices`, as the attributes have {counts or 'no'} rows")
        vertices = max(counts[0] - ranges["first_vertex"], 0)
    ranges["vertices"] = _count("vertices", vertices)
    for label, length, per_instance in rows:
        first, many = (
            ("first_instance", "instances") if per_instance else ("first_vertex", "vertices")
        )
        if length < (needed := ranges[first] + ranges[many]):
            raise BindingError(
                f"{label}: it has {length} rows, but {first}={ranges[first]} and "
                f"{many}={ranges[many]} need {needed}"
            )
    return ranges


def _count(name: str, value: object) -> int:
    number = to_json(value)
    if type(number) not in (int, float) or number < 0 or number % 1:
        raise BindingError(f"{name}: expected an integer from 0 up, not {value!r}")
    return int(number)


def _dict(name: str, value: Mapping[Any, object] | None) -> Mapping[Any, object]:
    if not isinstance(value, Mapping | None):
        raise BindingError(f"{name}: expected a dict, not {type(value).__name__}")
    return value or {}


def _checks(
    races: bool, alignment: bool, divergence: bool, steps: int | None, memory: int | None
) -> dict[str, Any]:
    return {
        "check_races": bool(races),
        "check_alignment": bool(alignment),
        "check_divergence": bool(divergence),
        "max_steps": _limit("max_steps", steps),
        "max_memory": _limit("max_memory", memory),
    }


def _limit(name: str, value: Any) -> int | None:
    """People write a large limit as `1e9`."""
    if value is None:
        return None
    if not isinstance(value, Real) or not 0 <= float(value) <= 2**64:
        raise BindingError(f"{name}: expected a number from 0 to 2**64, not {value!r}")
    return min(int(float(value)), 2**64 - 1)


def _numbers(name: str, extent: Any, most: int = 3) -> list[int]:
    try:
        numbers = [operator.index(it) for it in (extent if np.ndim(extent) else [extent])]
    except (TypeError, ValueError):
        numbers = []
    if not 1 <= len(numbers) <= most or min(numbers) < 0:
        raise BindingError(f"{name}: expected 1 to {most} integers from 0 up, not {extent!r}")
    return numbers
