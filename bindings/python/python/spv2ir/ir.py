"""A read-only view of a module's IR, which `Module.functions` and its like lead into.

Each object keeps its module alive, and two are equal if they are the same part of one module.
"""

from ._core import (
    Block,
    EntryPoint,
    Function,
    Instruction,
    Member,
    Phi,
    Region,
    Type,
    Value,
    Variable,
)

__all__ = [
    "Block",
    "EntryPoint",
    "Function",
    "Instruction",
    "Member",
    "Phi",
    "Region",
    "Type",
    "Value",
    "Variable",
]
