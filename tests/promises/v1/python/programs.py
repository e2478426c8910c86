"""The examples of the Python manual, as this release has them."""

import numpy as np
import pytest

import spv2ir

saxpy = spv2ir.translate("examples/kernels/saxpy.spvasm")


def test_saxpy():
    x = np.arange(128, dtype=np.float32)
    y = np.ones(128, dtype=np.float32)
    spv2ir.run(saxpy, 2.0, x, y, groups=2, local=64, check_races=True)
    np.testing.assert_array_equal(y, 2 * x + 1)


scale = spv2ir.translate("examples/kernels/scale.spvasm", spec={"BIAS": 1.0})


def test_scale():
    for module in [scale, scale.optimized(), scale.prepared("minimal")]:
        data = np.full(64, 6, dtype=np.float32)
        spv2ir.run(module, bindings={"data": data}, push={"factor": 0.5})
        assert (data == 4).all()


def test_layouts():
    assert spv2ir.zeros(scale, "data", 64).dtype == np.float32
    with pytest.raises(spv2ir.BindingError, match="declares float32, but the array holds float64"):
        spv2ir.run(scale, bindings={"data": np.zeros(64)}, push={"factor": 1})


vertex = spv2ir.translate("examples/shaders/quad.spvasm", spec={0: 2.0})
fragment = spv2ir.translate("examples/shaders/gradient.spvasm")


def test_gradient():
    corners = [[0, 0], [2, 0], [0, 2]]
    white = np.full((2, 2, 4), 255, dtype=np.uint8)
    color = np.zeros((1, 4, 4), dtype=np.float32)
    spv2ir.draw(
        vertex,
        fragment,
        attributes={0: corners},
        bindings={
            0: spv2ir.Image(white, sampler=spv2ir.Sampler(linear=True)),
            1: np.array([-1, -1], dtype=np.float32),
        },
        targets={0: color},
    )
    np.testing.assert_allclose(color[0, :, 0], [0.125, 0.375, 0.625, 0.875])


def test_too_few_elements():
    short = np.zeros(63, dtype=np.float32)
    with pytest.raises(spv2ir.Fault) as caught:
        spv2ir.run(scale, bindings={"data": short}, push={"factor": 1})
    assert (caught.value.report, caught.value.invocation) == ("out_of_bounds", (63, 0, 0))


def test_outputs():
    assert scale.reflect()["entry_points"][0]["workgroup_size"] == [64, 1, 1]
    assert spv2ir.translate(scale.optimized().to_spirv(), strict=True).entry_points[0].name == "main"
    assert "amdgpu_kernel" in saxpy.to_llvm("amdgpu")
    assert "fma" in str(scale.prepared({"groups": {"subgroup_size": 64}}))


def test_the_bias_is_folded_in():
    [addition] = [it for it in scale.optimized().instructions() if it.op == "fadd"]
    product, bias = addition.operands
    assert (product.producer.op, str(product.type), bias.constant) == ("fmul", "f32", 1.0)
