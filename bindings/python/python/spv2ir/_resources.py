"""What a run takes besides plain arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False)
class Raw:
    """An array whose bytes are bound as they are, whatever types the module declares."""

    array: NDArray[Any]


@dataclass(frozen=True)
class Local:
    """This many bytes of workgroup memory, for a kernel's `local` pointer."""

    bytes: int


@dataclass(frozen=True, kw_only=True)
class Sampler:
    """A sampler, with the fields that a job gives one."""

    addressing: Literal["none", "clamp_to_edge", "clamp", "repeat", "repeat_mirrored"] = (
        "clamp_to_edge"
    )
    normalized: bool = True
    linear: bool = False
    mip_linear: bool = False
    lod_bias: float = 0.0
    min_lod: float = 0.0
    max_lod: float | None = None
    compare: str | None = None


@dataclass(frozen=True, eq=False)
class Image:
    """An image or a target: an array of texels, or a list with such an array for each level.

    The axes are any layers or faces, the rows, the columns, any samples, and any channels. Without
    a `format`, it has the one that the module declares, or else the one that suits the array.
    """

    texels: NDArray[Any] | Sequence[NDArray[Any]]
    format: str | None = None
    _: KW_ONLY
    sampler: Sampler | None = None


@dataclass(frozen=True, eq=False)
class Attribute:
    """A vertex attribute, with a row for each vertex or instance.

    With a `format`, such as "rgba8", the array holds the stored numbers.
    """

    values: ArrayLike
    format: str | None = None
    _: KW_ONLY
    per_instance: bool = False
