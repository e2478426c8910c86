"""Translates SPIR-V into a NIR-style SSA IR, and runs shaders and kernels on NumPy arrays.

`translate` gives a `Module`, and `run` and `draw` execute it on the CPU. The manual's page
`docs/python.md` has examples.
"""

from typing import TYPE_CHECKING

from . import _core, ir
from ._errors import BindingError, Diagnostic, Error, Fault, ModuleWarning, SourcePosition
from ._module import Module, link_stages, passes, prepare_pipeline, translate
from ._resources import Attribute, Image, Local, Raw, Sampler

if TYPE_CHECKING:
    from ._run import draw, run, zeros
else:
    # Importing NumPy takes longer than most runs of the command.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _run

        return getattr(_run, name)

    def __dir__():
        return [*globals(), "draw", "run", "zeros"]


__version__: str = _core.VERSION
__all__ = [
    "Attribute",
    "BindingError",
    "Diagnostic",
    "Error",
    "Fault",
    "Image",
    "Local",
    "Module",
    "ModuleWarning",
    "Raw",
    "Sampler",
    "SourcePosition",
    "draw",
    "ir",
    "link_stages",
    "passes",
    "prepare_pipeline",
    "run",
    "translate",
    "zeros",
]
