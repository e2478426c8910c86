"""Arrays as users have them give the right result, or a message that names the cause."""

import array

import ml_dtypes
import numpy as np
import pytest

import spv2ir
from spv2ir import BindingError, Raw

STRUCTS = """
    struct $Body {
      position: f32x3 offset=0
      speed: f32x3 offset=16
      hits: u32 offset=28
    }
    struct $Bodies block { all: [$Body stride=32] offset=0 }
    struct $Points block { each: [f32x3 stride=16] offset=0 }
    struct $List block {
      length: u32 offset=0
      items: [f32 stride=4] offset=4
    }
    struct $View block { turn: matrix<3 x f32x3 stride=16> offset=0 }
    var @bodies: storage $Bodies set=0 binding=0
    var @points: storage $Points set=0 binding=1
    var @list: storage $List set=0 binding=2
    var @view: uniform $View set=0 binding=3
    entry compute "move" @move (@bodies, @points, @list, @view) workgroup_size=1x1x1
    entry compute "count" @count (@list) workgroup_size=1x1x1
    fn @move() {
      %all = member @bodies index=0
      %body = index %all, i32 1
      %speed = member %body index=1
      %position = member %body index=0
      copy %position, %speed
      return
    }
    fn @count() {
      %length = member @list index=0
      store %length, i32 9
      return
    }"""


@pytest.fixture(scope="module")
def structs():
    return spv2ir.translate(STRUCTS)


def floats(count):
    return np.arange(count, dtype=np.float32)


def add(saxpy, x, y, count=6):
    spv2ir.run(saxpy, 1, x, y, local=count)


VIEWS = {
    "strided": lambda: floats(12)[::2],
    "reversed": lambda: floats(6)[::-1],
    "transposed": lambda: floats(6).reshape(2, 3).T,
    "fortran": lambda: np.asfortranarray(floats(6).reshape(2, 3)),
    "big-endian": lambda: floats(6).astype(">f4"),
    "field": lambda: np.ones(6, [("a", "u1"), ("b", "f4")])["b"],
    "record array": lambda: np.rec.fromarrays([floats(6)]).f0,
}


@pytest.mark.parametrize("make", VIEWS.values(), ids=VIEWS.keys())
def test_any_layout_is_read_and_written_in_c_order(saxpy, make):
    y = make()
    expected = y + floats(6).reshape(y.shape)
    add(saxpy, floats(6), y)
    np.testing.assert_array_equal(y, expected)
    flat = np.zeros(6, np.float32)
    add(saxpy, y, flat)
    np.testing.assert_array_equal(flat, expected.ravel())


def test_a_view_leaves_its_neighbours_alone(saxpy):
    both = floats(12)
    add(saxpy, both[1::2], both[::2])
    assert both.tolist() == [1, 1, 5, 3, 9, 5, 13, 7, 17, 9, 21, 11]


def test_other_buffers_work_as_arrays_do(saxpy):
    typed, raw, pairs = array.array("f", [1] * 6), bytearray(24), np.zeros(3, np.complex64)
    for y in [typed, raw, pairs]:
        add(saxpy, floats(6).tobytes(), y)
    assert (list(typed), raw) == ([1, 2, 3, 4, 5, 6], floats(6).tobytes())
    assert pairs.tolist() == [1j, 2 + 3j, 4 + 5j]


def test_content_that_looks_like_a_file_is_only_content(saxpy):
    y = np.zeros(6, np.float32)
    add(saxpy, content := b"\x93NUMPY".ljust(24, b"\0"), y)
    assert y.tobytes() == content


@pytest.mark.parametrize("dtype", ["float64", "int64", "int32", "uint8", "float16", "bool"])
def test_another_dtype_is_named(saxpy, dtype):
    with pytest.raises(BindingError, match=rf"argument 2 \('y'\): .* float32, but .* {dtype}"):
        add(saxpy, floats(6), np.zeros(24, dtype))


@pytest.mark.parametrize(
    ("element", "own", "other"),
    [
        ("bf16", ml_dtypes.bfloat16, np.float16),
        ("e4m3", ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2),
        ("e5m2", ml_dtypes.float8_e5m2, ml_dtypes.float8_e4m3fn),
    ],
)
def test_a_small_float_takes_its_own_format_or_its_bits(element, own, other):
    module = spv2ir.translate(f"""
        struct $Cell block {{ value: {element} offset=0 }}
        var @cell: storage $Cell set=0 binding=0
        entry compute "main" @main workgroup_size=1x1x1
        fn @main() {{
          %at = member @cell index=0
          store %at, {element} 1.5
          return
        }}""")
    for dtype in [own, f"u{np.dtype(own).itemsize}"]:
        cell = np.zeros(1, dtype)
        spv2ir.run(module, bindings={0: cell})
        assert cell.view(own)[0] == 1.5
    with pytest.raises(BindingError, match=f"declares {element} "):
        spv2ir.run(module, bindings={0: np.zeros(1, other)})


@pytest.fixture(scope="module")
def pairs():
    """It copies the second of `all` from a uniform block and from the push constants."""
    return spv2ir.translate("""
        struct $Pair { a: bf16 offset=0
          b: bf16 offset=2 }
        struct $Pairs block { all: [2 x $Pair stride=4] offset=0 }
        var @out: storage $Pairs set=0 binding=0
        var @given: uniform $Pairs set=0 binding=1
        var @pushed: push_constant $Pairs
        entry compute "main" @main (@out, @given, @pushed) workgroup_size=1x1x1
        fn @main() {
          %out = member @out index=0
          %given = member @given index=0
          %pushed = member @pushed index=0
          %to0 = index %out, i32 0
          %to1 = index %out, i32 1
          %from0 = index %given, i32 1
          %from1 = index %pushed, i32 1
          copy %to0, %from0
          copy %to1, %from1
          return
        }""")


TWO, THREE = ml_dtypes.bfloat16(2), ml_dtypes.bfloat16(3)


@pytest.mark.parametrize(
    "both",
    [
        [{}, {"a": TWO, "b": np.uint16(0x4040)}],
        [{}, {"a": 2.0, "b": 3}],
        [{}, {"a": ml_dtypes.float8_e5m2(2), "b": np.float16(3)}],
        np.array([[0, 0], [2, 3]]),
        np.array([[0, 0], [0x4000, 0x4040]], ">u2"),
        [(0, 0), (TWO, THREE)],
        {"count": 2, "fill": (TWO, THREE)},
        np.array([[0, 0], [2, 3]], ml_dtypes.bfloat16),
        np.array([(0, 0), (2, 3)], [("a", ml_dtypes.bfloat16), ("b", ml_dtypes.bfloat16)]),
    ],
)
def test_members_keep_their_values_at_any_depth(pairs, both):
    out = np.zeros(4, ml_dtypes.bfloat16)
    spv2ir.run(pairs, bindings={0: out, 1: {"all": both}}, push={"all": both})
    assert out.tolist() == [2, 3, 2, 3]


def test_a_small_float_must_hold_its_value(pairs):
    with pytest.raises(BindingError, match=r"push.all\[0\].a: .* out of range for bf16"):
        spv2ir.run(pairs, push={"all": [{"a": 1e39}]})


def test_raw_takes_any_dtype(saxpy):
    bits = np.zeros(6, np.uint32)
    add(saxpy, floats(6), Raw(bits))
    np.testing.assert_array_equal(bits.view(np.float32), floats(6))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([0.0] * 6, "not list"),
        (None, "not NoneType"),
        (np.array([None] * 6), "no plain numbers"),
        (np.array(["a"] * 6), "no plain numbers"),
        (np.ma.masked_array(floats(6)), "mask"),
        (np.frombuffer(bytes(24), np.float32), "read-only"),
        (bytes(24), "read-only"),
        (np.broadcast_to(np.float32(0), 6), "read-only"),
        (np.lib.stride_tricks.as_strided(floats(4), (3, 2), (4, 4)), "elements share memory"),
    ],
)
def test_what_cannot_take_the_result_is_refused(saxpy, value, cause):
    with pytest.raises(BindingError, match=f"argument 2.*{cause}"):
        add(saxpy, floats(6), value)


def test_a_read_only_array_can_be_read(saxpy):
    y = floats(6)
    add(saxpy, np.broadcast_to(np.float32(1), 6), y)
    np.testing.assert_array_equal(y, floats(6) + 1)


@pytest.mark.parametrize(
    "again", [lambda it: it[:], lambda it: it.reshape(2, 3), lambda it: Raw(it.view("u1"))]
)
def test_an_array_that_is_bound_twice_is_one_buffer(saxpy, again):
    data = floats(6)
    add(saxpy, again(data), data)
    np.testing.assert_array_equal(data, 2 * floats(6))


@pytest.mark.parametrize("reorder", [np.transpose, lambda it: it.view(">f4")])
def test_the_same_memory_in_another_order_is_another_buffer(saxpy, reorder):
    data = floats(6).reshape(2, 3) + np.float32(0.1)
    with pytest.raises(BindingError, match="shares memory with argument 1"):
        add(saxpy, reorder(data), data)


def test_a_fault_names_the_buffer_as_the_caller_did(structs, saxpy):
    with pytest.raises(spv2ir.Fault, match=r"of bindings\['list'\], which has 0"):
        spv2ir.run(structs, bindings={"list": b""}, entry="count")
    data = floats(5)
    with pytest.raises(spv2ir.Fault) as caught:
        add(saxpy, data, data)
    assert "of argument 1 ('x') and argument 2 ('y'), which" in caught.value.message


def test_zeros_takes_an_argument_s_name(saxpy):
    assert spv2ir.zeros(saxpy, "y", 3).tobytes() == bytes(12)


@pytest.mark.parametrize("count", [-1, 1.5, "3", (2, 3)])
def test_zeros_names_a_wrong_count(saxpy, count):
    with pytest.raises(BindingError, match="count: expected an integer from 0 up"):
        spv2ir.zeros(saxpy, "y", count)


def test_an_overlap_is_refused_only_if_it_is_written(saxpy):
    data = floats(7)
    with pytest.raises(BindingError, match="shares memory with argument 1"):
        add(saxpy, data[1:], data[:-1])
    spv2ir.run(saxpy, 0, data[1:], data[:-1], local=6)
    np.testing.assert_array_equal(data, floats(7))


def test_zeros_has_the_module_s_layout(structs):
    bodies, points, view = (spv2ir.zeros(structs, key, 2, entry="move") for key in [0, 1, 3])
    assert (bodies.shape, bodies.itemsize, bodies.dtype.fields["speed"][1]) == ((2,), 32, 16)
    assert (points.shape, view["turn"].shape) == ((2, 4), (3, 4))
    listed = spv2ir.zeros(structs, "list", 5, entry="move")
    assert (listed.nbytes, listed["items"].shape) == (24, (5,))
    bindings = {"bodies": bodies, "points": points, "list": listed, "view": view}
    spv2ir.run(structs, bindings=bindings, entry="move")
    spv2ir.run(structs, bindings={"list": listed}, entry="count")
    assert listed["length"] == 9


@pytest.mark.parametrize("order", "<>")
def test_structured_arrays_get_their_results(structs, order):
    fields = [(name, "f4") for name in ["x", "y", "z", "pad"]] + [("speed", "f4", 3), ("n", "i4")]
    bodies = np.zeros(4, np.dtype(fields).newbyteorder(order))
    bodies["speed"], bodies["pad"] = [1, 2, 3], 7
    spv2ir.run(structs, bindings={"bodies": bodies[::2]}, entry="move")
    assert bodies[["x", "z", "pad"]].tolist() == [(0, 0, 7), (0, 0, 7), (1, 3, 7), (0, 0, 7)]


@pytest.mark.parametrize(
    ("key", "shape", "dtype", "cause"),
    [
        ("bodies", 2, [("position", "3f4"), ("speed", "3f4"), ("hits", "u4")], "32 bytes apart"),
        ("bodies", 2, [("position", "3f4"), ("speed", "4f4"), ("n", "u4")], "'speed' at byte 16"),
        ("bodies", 2, [("a", "4f4"), ("b", "3f4"), ("c", "f4")], "'hits', .* uint32, but"),
        ("bodies", (2, 8), "f4", "declares float32 and uint32"),
        ("points", (4, 3), "f4", r"needs the shape \(n, 4\)"),
        ("points", 12, "f4", r"needs the shape \(n, 4\)"),
        ("points", 4, "f4,f4,f4", "16 bytes apart"),
        ("list", 4, "u4,f4", "one struct"),
        ("list", (), [("length", "i8"), ("items", "4f4")], "'length', .* int64"),
        ("view", (3, 3), "f4", "padding"),
        ("view", (4, 3), "f4", "vectors are 4 numbers apart"),
    ],
)
def test_another_layout_is_named(structs, key, shape, dtype, cause):
    with pytest.raises(BindingError, match=rf"bindings\['{key}'\]: .*{cause}"):
        spv2ir.run(structs, bindings={key: np.zeros(shape, dtype)}, entry="move")


@pytest.mark.parametrize(("components", "given"), [(4, 3), (3, 4)])
def test_rows_must_be_as_wide_as_the_vectors(components, given):
    module = spv2ir.translate(f"""
        struct $Points block {{ each: [f32x{components} stride={4 * components}] offset=0 }}
        var @points: storage $Points set=0 binding=0
        entry compute "main" @main (@points) workgroup_size=1x1x1
        fn @main() {{
          return
        }}""")
    for shape in [12, (5, components), (2, 12)]:
        spv2ir.run(module, bindings={0: np.zeros(shape, "f4")})
    with pytest.raises(BindingError, match=f"vectors are {components} numbers apart"):
        spv2ir.run(module, bindings={0: np.zeros((12, given), "f4")})


def test_a_dict_cannot_take_results(structs):
    with pytest.raises(BindingError, match="a dict takes no results"):
        spv2ir.run(structs, bindings={"list": {"length": 1}}, entry="count")
