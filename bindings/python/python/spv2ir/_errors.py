"""Diagnostics and reports. Each exception has only text in its `args`, so it pickles."""

from __future__ import annotations

import json
import re
import warnings
from dataclasses import dataclass, field
from typing import NamedTuple


class SourcePosition(NamedTuple):
    """A place in the source that a module was compiled from. An unknown column is 0."""

    file: str
    line: int
    column: int


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning, with the fields of the command's `--message-format json`."""

    severity: str
    kind: str
    message: str
    vuid: str | None
    file: str | None
    line: int | None
    column: int | None
    word_offset: int | None
    function: str | None
    source: SourcePosition | None
    excerpt: str | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


class Error(Exception):
    """A module is refused, or a step fails. The fields are those of the first of `diagnostics`."""

    diagnostics: tuple[Diagnostic, ...] = ()
    kind: str = "job"
    message: str
    vuid: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None
    word_offset: int | None = None
    function: str | None = None
    source: SourcePosition | None = None
    excerpt: str | None = None

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.message = text


class BindingError(Error, ValueError):
    """What a run is given does not fit its module."""


class Fault(Error):
    """The interpreter has stopped a program. `report` says why, and the other fields where."""

    report: str = "undefined"
    invocation: tuple[int, ...] | None = None
    pixel: tuple[int, ...] | None = None
    vertex: tuple[int, ...] | None = None


class ModuleWarning(UserWarning):
    """A violation that was tolerated. `Module.warnings` has its fields."""


# Tracebacks then show the names that users write.
for _class in (Error, BindingError, Fault, ModuleWarning):
    _class.__module__ = "spv2ir"


def diagnostics_of(messages: str) -> tuple[Diagnostic, ...]:
    return tuple(
        Diagnostic(**{**fields, "source": fields["source"] and SourcePosition(**fields["source"])})
        for fields in json.loads(messages)
    )


def error_of(messages: str, kind: type[Error] | None = None) -> Error:
    """The exception for a JSON list of messages. The native code calls this."""
    diagnostics = diagnostics_of(messages)
    kind = kind or (BindingError if diagnostics[0].kind == "job" else Error)
    error = kind("\n".join(map(str, diagnostics)))
    vars(error).update(vars(diagnostics[0]), diagnostics=diagnostics)
    del vars(error)["text"], vars(error)["severity"]
    return error


def error_of_run(report: str, labels: list[str]) -> Error:
    """`labels` has what the caller knows each of the job's buffers as."""
    fields = json.loads(report)
    name = fields.pop("report")
    escaped = {str(position): json.dumps(label)[1:-1] for position, label in enumerate(labels)}
    messages = re.sub(
        r'buffers\[(\d+)\] \([^()"]*\)',
        lambda it: escaped.get(it[1], it[0]),
        fields.pop("messages"),
    )
    error = error_of(messages, name and Fault)
    if name:
        vars(error).update({key: tuple(numbers) for key, numbers in fields.items()}, report=name)
    return error


def warn(messages: str, stacklevel: int) -> tuple[Diagnostic, ...]:
    diagnostics = diagnostics_of(messages)
    for diagnostic in diagnostics:
        warnings.warn(str(diagnostic), ModuleWarning, stacklevel=stacklevel + 1)
    return diagnostics
