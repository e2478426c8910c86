"""Finds what a name or a number means in the interface of an entry point."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._errors import BindingError
from ._layout import Layouts, Type
from ._module import Module


class Declaration(NamedTuple):
    """An item of reflection, with the layouts of its module."""

    item: dict[str, Any]
    layouts: Layouts

    @property
    def type(self) -> Type:
        """The type of one descriptor."""
        return {**self.item["type"], "array": []}


class Stage:
    """An entry point of a module."""

    def __init__(self, module: Module, stages: Sequence[str] | None, name: str | None) -> None:
        if not isinstance(module, Module):
            raise TypeError(f"expected a Module from `translate`, not {type(module).__name__}")
        entries = module._interface["entry_points"]
        chosen = [it for it in entries if stages is None or it["stage"] in stages]
        chosen = [it for it in chosen if name in (None, it["name"])]
        if len(chosen) != 1:
            wanted = " or ".join(stages or ["any"]) + (f" named {name!r}" if name else "")
            known = ", ".join(f"{it['name']!r} ({it['stage']})" for it in entries) or "none"
            advice = "; pick one with `entry`" if chosen else ""
            raise BindingError(
                f"expected one entry point ({wanted}), and the module has {known}{advice}"
            )
        self.module = module
        self.entry: dict[str, Any] = chosen[0]
        self.layouts = Layouts(module._interface["structs"])

    def located(self, side: str, key: object) -> tuple[int, dict[str, Any]]:
        """The location that `key` names among the "inputs" or "outputs", and the item there."""
        items = [it for it in self.entry[side] if it["location"] is not None]
        for item in items:
            if isinstance(key, str):
                if key in (item["name"], item["member"], item["semantic"]):
                    return item["location"], item
            elif key in range(item["location"], item["location"] + item["locations"]):
                return operator.index(key), item  # type: ignore[arg-type]
        known = ", ".join(f"{it['location']} ({it['name']!r})" for it in items) or "none"
        raise BindingError(
            f"{key!r} is none of the {self.entry['stage']} shader's {side}, which are {known}"
        )


def declarations(stages: Sequence[Stage], field: str) -> list[Declaration]:
    return [Declaration(item, stage.layouts) for stage in stages for item in stage.entry[field]]


def counting(found: list[Declaration]) -> list[Declaration]:
    """Beside a declaration that the code uses, an unused one does not count."""
    return [it for it in found if it.item["used"]] or found


def descriptor(stages: Sequence[Stage], key: Any) -> tuple[tuple[int, ...], list[Declaration]]:
    """The set, the binding and any index that `key` names, and what is declared there."""
    places: dict[tuple[int, ...], list[Declaration]] = {}
    for it in declarations(stages, "descriptors"):
        if it.item["binding"] is not None:
            places.setdefault((it.item["set"] or 0, it.item["binding"]), []).append(it)
    every = [(place, it) for place, found in places.items() for it in found]
    if isinstance(key, str):
        named = {place for place, it in every if key == it.item["name"]}
        named = named or {place for place, it in every if key in it.layouts.names(it.type)}
        if len(named) > 1:
            raise BindingError(f"{key!r} names each of {sorted(named)}, so give one of those")
        place = named.pop() if named else ()
    else:
        place = tuple(map(operator.index, key if isinstance(key, tuple) else (0, key)))
    if place[:2] not in places or len(place) > 3:
        names = {
            at: next(filter(None, [it.item["name"], *it.layouts.names(it.type)]), "")
            for at, it in every
        }
        known = ", ".join(f"{at} {name!r}" for at, name in sorted(names.items())) or "none"
        raise BindingError(f"there is no descriptor {key!r}; the module has {known}")
    return place, counting(places[place[:2]])
