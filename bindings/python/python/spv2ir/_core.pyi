from collections.abc import Mapping, Sequence
from typing import Literal, final

__all__ = [
    "PROFILES",
    "VERSION",
    "Block",
    "Code",
    "EntryPoint",
    "Function",
    "Instruction",
    "Member",
    "Phi",
    "Region",
    "Type",
    "Value",
    "Variable",
    "View",
    "interpret",
    "load",
    "main",
    "passes",
    "restore",
    "transform",
]

VERSION: str
PROFILES: list[str]

def main(arguments: Sequence[str]) -> int: ...
def passes() -> list[tuple[str, str]]: ...
def load(
    data: bytes,
    name: str,
    reading: Mapping[str, object],
    spec: Sequence[tuple[int, float]],
    libraries: Sequence[Code],
) -> tuple[Code, str]: ...
def transform(
    codes: Sequence[Code],
    passes: Sequence[str],
    profile: str,
    libraries: Sequence[Code],
    spec: Sequence[tuple[int, float]],
    link_stages: bool,
) -> tuple[list[Code], str]: ...
def restore(state: tuple[bytes, int, str, list[int], int | None]) -> Code: ...
def interpret(
    job: str,
    stages: Sequence[tuple[Code, Code]],
    contents: Sequence[bytes | None],
    push: bytes | None,
    checks: Mapping[str, object],
) -> tuple[list[bytes | None], bytes, str | None]: ...

@final
class Code:
    @property
    def name(self) -> str: ...
    @property
    def subgroup_size(self) -> int | None: ...
    def emit(
        self,
        format: str,
        *,
        origins: bool = False,
        target: str | None = None,
        global_offset: bool = False,
        version: str | None = None,
        add_features: bool = False,
    ) -> bytes: ...
    def page(self, title: str, later: tuple[str, Code] | None) -> bytes: ...
    def view(self) -> View: ...

@final
class View:
    def entry_points(self) -> list[EntryPoint]: ...
    def functions(self) -> list[Function]: ...
    def variables(self) -> list[Variable]: ...

@final
class EntryPoint:
    @property
    def name(self) -> str: ...
    @property
    def stage(self) -> str: ...
    @property
    def function(self) -> Function: ...
    @property
    def workgroup_size(self) -> tuple[int, int, int] | None: ...
    @property
    def interface(self) -> list[Variable]: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Function:
    @property
    def name(self) -> str: ...
    @property
    def param_types(self) -> list[Type]: ...
    @property
    def result_type(self) -> Type | None: ...
    @property
    def body(self) -> Region | None:
        """An import has none."""
    def instructions(self) -> list[Instruction]:
        """Every instruction in the order of the text, at any depth."""
    def blocks(self) -> list[Block]:
        """The function as basic blocks, of which the first is the entry."""
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Region:
    @property
    def owner(self) -> Function | Instruction: ...
    @property
    def params(self) -> list[Value]: ...
    @property
    def instructions(self) -> list[Instruction]: ...
    @property
    def cases(self) -> list[int]:
        """The values that lead to this arm of a `switch`."""
    @property
    def is_default(self) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Instruction:
    @property
    def op(self) -> str: ...
    @property
    def operands(self) -> list[Value]: ...
    @property
    def results(self) -> list[Value]: ...
    @property
    def attrs(self) -> dict[str, int | str | Instruction | Function]:
        """By their keys in IR text. A jump has a `target`, and a call a `callee`."""
    @property
    def flags(self) -> list[str]: ...
    @property
    def properties(self) -> list[str]:
        """What a pass may assume about it, such as `pure` or `writes`."""
    @property
    def regions(self) -> list[Region]: ...
    @property
    def parent(self) -> Region: ...
    @property
    def word_offset(self) -> int | None: ...
    @property
    def source(self) -> tuple[str, int, int] | None:
        """The file, the line and the column."""
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Value:
    @property
    def kind(self) -> Literal["result", "param", "variable", "constant", "undef"]: ...
    @property
    def name(self) -> str: ...
    @property
    def type(self) -> Type: ...
    @property
    def producer(self) -> Instruction | None: ...
    @property
    def region(self) -> Region | None:
        """The region that it is a parameter of."""
    @property
    def variable(self) -> Variable | None:
        """The variable that it is the address of."""
    @property
    def constant(self) -> float | tuple[float, ...] | None:
        """The value of a constant scalar or vector. An integer with no sign is not negative."""
    @property
    def bits(self) -> list[int] | None:
        """The bits of each of its components."""
    @property
    def parts(self) -> list[Value]:
        """What a constant aggregate is made of."""
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Variable:
    @property
    def name(self) -> str: ...
    @property
    def space(self) -> str: ...
    @property
    def type(self) -> Type | None: ...
    @property
    def pointer(self) -> Value: ...
    @property
    def initializer(self) -> Value | None: ...
    @property
    def set(self) -> int | None: ...
    @property
    def binding(self) -> int | None: ...
    @property
    def location(self) -> int | None: ...
    @property
    def builtin(self) -> str | None: ...
    @property
    def flags(self) -> list[str]: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Type:
    @property
    def kind(self) -> str:
        """As in reflection, or `array` or `cooperative_matrix`."""
    @property
    def scalar(self) -> str | None:
        """Of a scalar or a vector, such as `f32`."""
    @property
    def count(self) -> int | None:
        """The number of its components, columns, elements or members."""
    @property
    def element(self) -> Type | None: ...
    @property
    def members(self) -> list[Member]: ...
    @property
    def space(self) -> str | None: ...
    @property
    def pointee(self) -> Type | None: ...
    @property
    def size(self) -> int: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Member:
    @property
    def name(self) -> str: ...
    @property
    def type(self) -> Type: ...
    @property
    def offset(self) -> int: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Block:
    @property
    def index(self) -> int: ...
    @property
    def phis(self) -> list[Phi]: ...
    @property
    def instructions(self) -> list[Instruction]: ...
    @property
    def condition(self) -> Value | None:
        """What chooses the next block, if there is a choice."""
    @property
    def cases(self) -> list[tuple[int, int]]:
        """Each value of `condition` with its block. True is 1."""
    @property
    def default(self) -> int | None:
        """The next block if no case applies."""
    @property
    def end(self) -> Instruction | None:
        """The instruction that ends a block with no successor."""
    @property
    def successors(self) -> list[int]: ...
    @property
    def predecessors(self) -> list[int]: ...
    @property
    def immediate_dominator(self) -> int | None: ...
    @property
    def loop_depth(self) -> int: ...

@final
class Phi:
    @property
    def result(self) -> Value: ...
    @property
    def incoming(self) -> list[tuple[int, Value]]:
        """Each predecessor, with the value that comes from it."""
