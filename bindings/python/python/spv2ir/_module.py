"""Modules: reading, transforming and writing them."""

from __future__ import annotations

import html
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat, TypeAlias

from . import _core, ir
from ._errors import Diagnostic, Error, warn

if TYPE_CHECKING:
    from typing_extensions import Buffer

Path: TypeAlias = str | os.PathLike[str]
Profile: TypeAlias = Path | Mapping[str, Any]
# A mapping's keys are invariant, so `int | str` would refuse a `dict[int, int]`.
Spec: TypeAlias = Mapping[Any, SupportsFloat]

# A notebook stores each output, and a page that is longer than this would slow it down.
_MAX_NOTEBOOK_BYTES = 4 << 20


@dataclass(frozen=True, eq=False, repr=False)
class Module:
    """A module that verifies, from `translate`. It converts to its IR text.

    It never changes: `optimized`, `prepared` and their like give a new module.
    """

    _code: _core.Code
    # The module as it was translated. Lowering removes the names and layouts that a run needs.
    _declared: _core.Code
    _libraries: tuple[_core.Code, ...]
    _steps: tuple[str, ...]
    warnings: tuple[Diagnostic, ...]

    def optimized(self) -> Module:
        """The module after the passes of `-O`."""
        return _transform([self], ["optimize"])[0]

    def prepared(self, profile: Profile = "default") -> Module:
        """The module in the form that instruction selection reads.

        `profile` is a shipped profile's name, the path of a JSON file, or its content as a dict.
        """
        return _transform([self], ["prepare"], profile)[0]

    def with_passes(self, *names: str, profile: Profile = "default") -> Module:
        """The module after these passes, in order. `passes()` lists them."""
        return _transform([self], names, profile)[0]

    def specialized(self, spec: Spec | None = None) -> Module:
        """The module with values for its open constants. Those left out take their defaults."""
        values = _values(spec or {}, self._declared)
        module = _transform([self], ["specialize"], spec=values)[0]
        if not self._steps:
            return replace(module, _declared=module._code)
        [declared], _ = _core.transform(
            [self._declared], ["specialize"], "default", [], values, False
        )
        return replace(module, _declared=declared)

    def reflect(self) -> dict[str, Any]:
        """What `--emit json` writes. Reflect before lowering, which replaces variables."""
        return _reflect(self._code)

    def to_text(self, *, origins: bool = False) -> str:
        """IR text. With `origins`, it notes each instruction's word offset in the SPIR-V."""
        return self._code.emit("ir", origins=origins).decode()

    def to_binary(self) -> bytes:
        """Binary IR, which `translate` reads back."""
        return self._code.emit("binary")

    def to_spirv(self, *, version: str | None = None, add_features: bool = False) -> bytes:
        """A SPIR-V binary, of the input's version or of one such as "1.3".

        With `add_features`, it declares what the code needs beyond the input's capabilities.
        """
        return self._code.emit("spirv", version=version, add_features=add_features)

    def to_llvm(
        self, target: Literal["amdgpu", "nvptx", "host"], *, global_offset: bool = False
    ) -> str:
        """LLVM IR. With `global_offset`, the launch of an OpenCL kernel may give one."""
        return self._code.emit("llvm", target=target, global_offset=global_offset).decode()

    def to_dot(self) -> str:
        """The control flow, for Graphviz."""
        return self._code.emit("dot").decode()

    def to_html(self) -> str:
        """A page with the SPIR-V and the IR side by side, and what the passes have changed."""
        title = os.path.basename(self._code.name) or "module"
        later = (", ".join(self._steps), self._code) if self._steps else None
        return self._declared.page(title, later).decode()

    @property
    def entry_points(self) -> list[ir.EntryPoint]:
        return self._view.entry_points()

    @property
    def functions(self) -> list[ir.Function]:
        return self._view.functions()

    @property
    def variables(self) -> list[ir.Variable]:
        return self._view.variables()

    def instructions(self) -> Iterator[ir.Instruction]:
        """Every instruction of every function, in the order of the text."""
        for function in self.functions:
            yield from function.instructions()

    @cached_property
    def _view(self) -> _core.View:
        return self._code.view()

    @cached_property
    def _interface(self) -> dict[str, Any]:
        return _reflect(self._declared)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        entries = ", ".join(f"{entry.stage} {entry.name!r}" for entry in self.entry_points)
        return f"<Module with {entries or 'no entry point'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Module, (self._code, self._declared, self._libraries, self._steps, self.warnings)

    def _repr_html_(self) -> str | None:
        """The page in a frame, which keeps its style and its script apart from the notebook's."""
        page = self.to_html()
        if len(page) > _MAX_NOTEBOOK_BYTES:
            return None
        return (
            '<iframe title="spv2ir" sandbox="allow-scripts" width="100%" height="520" '
            f'style="border: 0" srcdoc="{html.escape(page)}"></iframe>'
        )


def translate(
    source: Path | Buffer,
    *,
    entry: str | None = None,
    stage: str | None = None,
    spec: Spec | None = None,
    keep_spec_open: bool = False,
    libraries: Iterable[Module] = (),
    strict: bool = False,
    target_env: str | None = None,
    relax: Iterable[str] = (),
    fix_storage_class: bool = False,
    memory_limit: int | None = None,
) -> Module:
    """Reads SPIR-V, SPIR-V assembly, IR text or binary IR.

    `source` is bytes, a path or text; a `str` is text if it has a line break. `spec` gives
    specialization constants by id or name. `relax` names the command's flags that loosen
    `target_env`, such as "scalar_block_layout". `memory_limit` is in bytes. The other options are
    the command's flags of the same names, and `libraries` is its `--link`.
    """
    data, name = _read(source)
    reading = {
        "entry": entry,
        "stage": stage,
        "keep_spec_open": keep_spec_open,
        "strict": strict,
        "target_env": target_env,
        "relax": [it.replace("-", "_") for it in ([relax] if isinstance(relax, str) else relax)],
        "fix_storage_class": fix_storage_class,
        "memory_limit": memory_limit,
    }
    spec = spec or {}
    has_names = any(isinstance(key, str) for key in spec)
    named = _core.load(data, name, reading, [], [])[0] if has_names else None
    codes = tuple(library._code for library in libraries)
    code, messages = _core.load(data, name, reading, _values(spec, named), codes)
    return Module(code, code, codes, (), warn(messages, stacklevel=2))


def link_stages(stages: Sequence[Module]) -> list[Module]:
    """The stages of a graphics pipeline, optimized to work only with each other."""
    return _transform(stages, [], link=True)


def prepare_pipeline(stages: Sequence[Module], profile: Profile = "default") -> list[Module]:
    """The stages of a graphics pipeline, prepared together and linked on the way."""
    return _transform(stages, ["prepare"], profile, link=True)


def passes() -> dict[str, str]:
    """The summary of each pass that `Module.with_passes` takes, by its name."""
    return dict(_core.passes())


def _read(source: Path | Buffer) -> tuple[bytes, str]:
    """The bytes, and the name that messages give them."""
    if isinstance(source, str) and ("\n" in source or "\r" in source or not source):
        return source.encode(errors="surrogateescape"), ""
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            return file.read(), os.fsencode(source).decode(errors="replace")
    try:
        return bytes(memoryview(source)), ""
    except TypeError:
        raise TypeError(f"expected bytes, text or a path, not {type(source).__name__}") from None


def _reflect(code: _core.Code) -> dict[str, Any]:
    reflection: dict[str, Any] = json.loads(code.emit("json"))
    return reflection


def _values(spec: Spec, named: _core.Code | None) -> list[tuple[int, float]]:
    """Each value with its id. `named` has the constants' names."""
    constants = _reflect(named)["spec_constants"] if named and spec else []
    values = {}
    for key, value in spec.items():
        ids = {it["id"] for it in constants if it["name"] == key} if isinstance(key, str) else {key}
        if len(ids) != 1:
            known = ", ".join(f"{it['id']} ({it['name']!r})" for it in constants) or "none"
            raise _options_error(
                f"the module has {len(ids)} specialization constants named {key!r}; it has {known}"
            )
        number: Any = ids.pop()
        if not isinstance(number, Integral) or not 0 <= int(number) < 2**32:
            raise _options_error(f"spec[{key!r}]: a key is a name, or an id from 0 to 2**32 - 1")
        if (number := int(number)) in values:
            raise _options_error(f"`spec` sets the specialization constant {number} twice")
        # NumPy's scalars know their Python type.
        plain: Any = value.item() if hasattr(value, "item") else value
        if not isinstance(plain, int | float):
            raise TypeError(f"spec[{key!r}] must be a bool, an int or a float, not {value!r}")
        values[number] = plain
    return list(values.items())


def _options_error(text: str) -> Error:
    error = Error(text)
    error.kind = "options"
    return error


def _plain(value: Any) -> object:
    """A value that `json` does not know. The profile's reader names the field that has a `repr`."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def _profile(profile: Profile) -> str:
    """A shipped profile's name, or JSON."""
    if isinstance(profile, Mapping):
        return json.dumps({"version": 1, **profile}, default=_plain)
    if isinstance(profile, str) and profile in _core.PROFILES:
        return profile
    try:
        with open(os.fspath(profile), encoding="utf-8-sig") as file:
            return file.read()
    except (FileNotFoundError, UnicodeDecodeError) as error:
        raise _options_error(
            f"the profile {os.fspath(profile)!r} is none of {', '.join(_core.PROFILES)}, "
            f"and is no file of JSON in UTF-8: {error}"
        ) from None


def _transform(
    modules: Sequence[Module],
    names: Sequence[str],
    profile: Profile = "default",
    *,
    spec: Sequence[tuple[int, float]] = (),
    link: bool = False,
) -> list[Module]:
    libraries = [code for module in modules for code in module._libraries]
    old = [module._code for module in modules]
    codes, messages = _core.transform(old, names, _profile(profile), libraries, spec, link)
    new = warn(messages, stacklevel=3)
    steps = (*names, "link") if link else tuple(names)
    return [
        replace(module, _code=code, _steps=module._steps + steps, warnings=module.warnings + new)
        for module, code in zip(modules, codes, strict=True)
    ]
