import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

import spv2ir


@pytest.fixture(scope="session")
def root() -> Path:
    return Path(__file__).parents[3]


@pytest.fixture(scope="session")
def scale_path(root: Path) -> Path:
    return root / "examples/kernels/scale.spvasm"


@pytest.fixture(scope="session")
def scale(scale_path: Path) -> spv2ir.Module:
    return spv2ir.translate(scale_path)


@pytest.fixture(scope="session")
def saxpy(root: Path) -> spv2ir.Module:
    return spv2ir.translate(root / "examples/kernels/saxpy.spvasm")


@pytest.fixture(scope="session")
def endless() -> spv2ir.Module:
    return spv2ir.translate("""
        struct $Flag block { value: u32 offset=0 }
        var @flag: storage $Flag set=0 binding=0
        entry compute "main" @main workgroup_size=1x1x1
        fn @main() {
          debug_printf format="started"
          %at = member @flag index=0
          loop ^0 {
            %value = load %at
            %is_set = ine %value, i32 0
            if %is_set { exit ^0 }
          }
          return
        }""")


@pytest.fixture
def ctrl_c() -> Iterator[None]:
    """A job in the background ignores SIGINT, and so would its children."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
