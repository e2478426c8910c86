import numpy as np
import pytest

import spv2ir
from spv2ir import Attribute, BindingError, Image

COVER = [[-1, -1, 0.5], [3, -1, 0.5], [-1, 3, 0.5]]


def shaders(ty):
    """They pass an attribute of this type to a target."""
    module = spv2ir.translate(f"""
        var @corner: input f32x4 location=0
        var @paint: input {ty} location=1
        var @position: output f32x4 builtin=position
        var @passed: output {ty} location=0 offset=0 xfb_buffer=0 xfb_stride=16
        var @taken: input {ty} location=0 flat
        var @color: output {ty} location=0
        entry vertex "place" @place (@corner, @paint, @position, @passed) transform_feedback
        entry fragment "shade" @shade (@taken, @color)
        fn @place() {{
          copy @position, @corner
          copy @passed, @paint
          return
        }}
        fn @shade() {{
          copy @color, @taken
          return
        }}""")
    return module, module


@pytest.mark.parametrize(
    ("ty", "paint", "dtype", "texel"),
    [
        ("f32x4", np.full((3, 3), 0.2), "u1", [51, 51, 51, 255]),
        ("f32x4", np.full((2, 3), 2).T, ">f2", [2, 2, 0, 1]),
        ("f32x4", Attribute(np.full((3, 4), 255, "u1"), "rgba8"), "f4", [1, 1, 1, 1]),
        ("f32x4", Attribute([[0.5]], per_instance=True), "f4", [0.5, 0, 0, 1]),
        ("bf16x4", [[2, 0.5, 3, 1]] * 3, "f4", [2, 0.5, 3, 1]),
        ("s32x4", [[-7, 8, 9]] * 3, "i2", [-7, 8, 9, 1]),
    ],
)
def test_attributes_keep_their_values(ty, paint, dtype, texel):
    color = np.zeros((2, 3, 4), dtype)
    spv2ir.draw(*shaders(ty), attributes={"corner": COVER, 1: paint}, targets={"color": color})
    assert color.tolist() == [[texel] * 3] * 2


def test_depth_is_tested_and_outputs_are_captured():
    color, depth = np.zeros((1, 2), np.float32), np.array([[1, 0.25]], np.float32)
    captured = np.zeros((3, 4), np.float32)
    given = {
        "attributes": {0: COVER, 1: [[4], [5], [6]]},
        "depth": depth,
        "feedback": {0: captured},
    }
    spv2ir.draw(*shaders("f32x4"), targets={0: color}, **given)
    assert (color.tolist(), depth.tolist()) == ([[4, 0]], [[0.5, 0.25]])
    assert captured[:, 0].tolist() == [4, 5, 6]


def test_matrices_and_doubles_take_several_locations():
    module = spv2ir.translate("""
        var @turn: input matrix<2 x f32x4> location=0
        var @wide: input f64x3 location=2
        var @column: output f32x4 location=0 offset=0 xfb_buffer=0 xfb_stride=16
        var @copy: output f64x3 location=1 offset=0 xfb_buffer=1 xfb_stride=24
        entry vertex "main" @main (@turn, @wide, @column, @copy) transform_feedback
        fn @main() {
          %second = index @turn, i32 1
          copy @column, %second
          copy @copy, @wide
          return
        }""")
    turn, wide = np.arange(24).reshape(3, 2, 4), np.arange(9).reshape(3, 3) / 7
    columns, copies = np.zeros((3, 4), np.float32), np.zeros((3, 3))
    spv2ir.draw(module, attributes={0: turn, "wide": wide}, feedback={0: columns, 1: copies})
    np.testing.assert_array_equal(columns, turn[:, 1])
    np.testing.assert_array_equal(copies, wide)
    with pytest.raises(BindingError, match=r"feedback\[0\].*int64"):
        spv2ir.draw(module, attributes={0: turn, 2: wide}, feedback={0: np.zeros(12, np.int64)})


@pytest.mark.parametrize(
    ("ty", "given", "cause"),
    [
        ("f32x4", {"attributes": {0: COVER, 2: [[0]] * 3}}, "none of the vertex shader's inputs"),
        ("f32x4", {"attributes": {0: COVER, 1: [[0]] * 4}}, "give `vertices`"),
        ("f32x4", {"attributes": {0: COVER, 1: np.zeros((3, 4), "u1")}}, "normalized"),
        ("f32x4", {"attributes": {0: COVER, 1: np.zeros((3, 2, 4))}}, "too much"),
        ("f32x4", {"attributes": {0: COVER, 1: [[1e300]] * 3}}, "cannot hold 1e"),
        ("u32x4", {"attributes": {0: COVER, 1: [[-1]] * 3}}, "uint32 cannot hold -1"),
        ("u32x4", {"attributes": {0: COVER, 1: [[0.5]] * 3}}, "uint32 cannot hold 0.5"),
        ("f32x4", {"targets": {1: np.zeros((2, 2), "f4")}}, "none of the fragment shader's"),
        ("f32x4", {"targets": {0: np.zeros((2, 2, 4))}}, "float64"),
        ("u32x4", {"targets": {0: Image(np.zeros((2, 2), "u1"), "r8")}}, "has uint32"),
        ("f32x4", {"attributes": {0: np.ravel(COVER)}}, "a row for each vertex"),
        ("f32x4", {"depth": np.ones((2, 2))}, "depth: .*float64"),
        ("f32x4", {"depth": Image(np.ones((2, 2), "f4"), "d16")}, "is d32f, not d16"),
        ("f32x4", {"targets": [np.ones((2, 2), "f4")]}, "targets: expected a dict"),
        ("f32x4", {"bindings": np.ones(2)}, "bindings: expected a dict"),
        ("f32x4", {"attributes": {0: [[0, 0], [1]]}}, r"attributes\[0\]: its rows differ"),
        ("f32x4", {"vertices": 6}, r"attributes\[0\]: it has 3 rows, .* vertices=6 need 6"),
        (
            "f32x4",
            {"attributes": {0: COVER, 1: Attribute([[0]], per_instance=True)}, "first_instance": 1},
            r"attributes\[1\]: it has 1 rows, but first_instance=1 and instances=1 need 2",
        ),
        ("f32x4", {"first_vertex": "1"}, "first_vertex: expected an integer"),
        ("f32x4", {"max_memory": -1}, "max_memory: expected a number"),
        (
            "f32x4",
            {"targets": {0: np.ones((2, 3), "f4")}, "depth": np.ones((3, 2), "f4")},
            "differ",
        ),
    ],
)
def test_a_mistake_is_named(ty, given, cause):
    with pytest.raises(BindingError, match=cause):
        spv2ir.draw(*shaders(ty), **{"attributes": {0: COVER, 1: [[0]] * 3}, **given})


def test_linked_stages_draw_the_same_and_a_fault_names_its_vertex(root):
    names = ["quad", "gradient"]
    stages = [spv2ir.translate(root / f"examples/shaders/{name}.spvasm") for name in names]
    bindings = {0: np.ones((1, 1, 4), np.float32), 1: {0: [-1, -1]}}
    given = {"attributes": {0: [[0, 0], [4, 0], [0, 4]]}, "bindings": bindings}
    for pipeline in [stages, spv2ir.link_stages(stages), spv2ir.prepare_pipeline(stages, "vector")]:
        color = np.zeros((1, 2), np.float32)
        spv2ir.draw(*pipeline, targets={0: color}, **given)
        assert color.tolist() == [[0.5, 1.5]]
        assert ("sin" in str(pipeline[0])) == (pipeline is stages)
    bindings[1] = b""
    with pytest.raises(spv2ir.Fault) as caught:
        spv2ir.draw(*stages, targets={0: color}, **given)
    assert caught.value.vertex == (0, 0)
    assert caught.value.file.endswith("quad.spvasm")
