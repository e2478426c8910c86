import array
import io
import pickle
import signal
import threading

import numpy as np
import pytest

import spv2ir
from spv2ir import BindingError, Fault, Image, Local, Sampler

KERNEL = "module kernel64 memory_model=opencl\n"


def test_a_kernel_takes_values_and_local_memory():
    module = spv2ir.translate(f"""{KERNEL}
        struct $Pair {{
          a: i8 offset=0
          b: f64 offset=8
        }}
        entry kernel "k" @k
        fn @k(%out: ptr<global f64>, %pair: ptr<function $Pair> by_value, %v: f64x3, %tmp: ptr<workgroup f64>) {{
          %at = member %pair index=1
          copy %tmp, %at
          %b = load %tmp
          %z = extract %v index=2
          %sum = fadd %b, %z
          store %out, %sum
          return
        }}""")
    record = spv2ir.zeros(module, 1)
    record["b"] = 0.5
    for pair in [(-1, 0.5), {"b": np.float32(0.5)}, record]:
        out = np.zeros(1)
        spv2ir.run(module, out, pair, np.array([1, 2, 3]), Local(8), local=1)
        assert out[0] == 3.5
    with pytest.raises(BindingError, match=r"argument 1 \('pair'\)\.a: 300 is out of range"):
        spv2ir.run(module, out, (300, 0), [1, 2, 3], Local(8), local=1)
    with pytest.raises(BindingError, match=r"argument 3.*`Local`"):
        spv2ir.run(module, out, (0, 0), [1, 2, 3], np.zeros(1), local=1)


@pytest.mark.parametrize("number", [-0.0, 1e-45, 3e38, 0.1, np.float16(0.1), np.array(7), -np.inf])
def test_a_number_arrives_as_the_nearest_float(saxpy, number):
    y = np.array([-0.0], np.float32)
    spv2ir.run(saxpy, number, np.ones(1, np.float32), y, local=1)
    assert y.tobytes() == np.float32(number).tobytes()


def test_a_launch_has_an_offset_and_numpy_s_integers(saxpy):
    x, y = np.ones(6, np.float32), np.zeros(6, np.float32)
    spv2ir.run(saxpy, np.inf, x, y, groups=np.int64(2), local=[np.uint8(2)], global_offset=1)
    assert y.tolist() == [0, *[np.inf] * 4, 0]


@pytest.mark.parametrize("key", [0, (0, 0), (0, 0, 0), "data", "values"])
@pytest.mark.parametrize("push", [{"factor": 2}, np.float32(2), np.array([2], ">f4"), b"\0\0\0@"])
def test_each_form_of_key_and_push_constants(scale, key, push):
    data = np.ones(64, np.float32)
    spv2ir.run(scale, bindings={key: data}, push=push)
    assert (data == 2).all()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"bindings": {"dat": None}}, r"no descriptor 'dat'; the module has \(0, 0\) 'data'"),
        ({"bindings": {(0, 0, 1): None}}, "declares 1 descriptors"),
        ({"bindings": {}}, "nothing is bound"),
        ({"push": {"facter": 1}}, r"^push\.facter: no such member"),
        ({"push": {"factor": "one"}}, r"^push\.factor: expected a number"),
        ({"push": np.array([1.0])}, "float64"),
        ({"groups": 1.5}, "groups: expected"),
        ({"groups": -1}, "groups: expected"),
        ({"local": 32}, "workgroup size"),
        ({"entry": "mian"}, "has 'main'"),
    ],
)
def test_a_mistake_is_named(scale, given, cause):
    good = {"bindings": {0: np.ones(64, np.float32)}, "push": {"factor": 1}}
    with pytest.raises(BindingError, match=cause):
        spv2ir.run(scale, **{**good, **given})


def test_arguments_are_counted(scale, saxpy):
    with pytest.raises(BindingError, match="a shader takes `bindings`"):
        spv2ir.run(scale, np.ones(64, np.float32))
    with pytest.raises(BindingError, match="takes 3 arguments, not 1"):
        spv2ir.run(saxpy, 1)


def test_descriptor_arrays_and_device_addresses():
    module = spv2ir.translate("""
        struct $Cell block { value: u32 offset=0 }
        struct $Push block {
          pad: u32 offset=0
          out: ptr<global $Cell> offset=8
        }
        var @cells: storage [2 x $Cell] set=0 binding=0
        var @push: push_constant $Push
        entry compute "main" @main workgroup_size=1x1x1
        fn @main() {
          %cell = index @cells, i32 1
          %from = member %cell index=0
          %value = load %from
          %at = member @push index=1
          %out = load %at
          %to = member %out index=0
          store %to, %value align=4
          return
        }""")
    out = np.zeros(1, np.uint32)
    spv2ir.run(module, bindings={"cells": [{"value": 1}, np.int32(2)]}, push={"out": out})
    assert out[0] == 2
    typed = array.array("I", [0])
    spv2ir.run(module, bindings={(0, 0, 1): np.int32(3)}, push={"out": typed})
    assert typed[0] == 3
    with pytest.raises(BindingError, match="give a list"):
        spv2ir.run(module, bindings={"cells": out})
    with pytest.raises(BindingError, match=r"push\['out'\].*int64"):
        spv2ir.run(module, push={"out": np.zeros(1, np.int64)})


@pytest.fixture(scope="module")
def blit():
    return spv2ir.translate("""
        var @source: resource image<d2 f32 sampled> set=0 binding=0
        var @sampler: resource sampler set=0 binding=1
        var @target: resource image<d2 f32 rgba8 arrayed storage> set=0 binding=2
        entry compute "main" @main workgroup_size=1x1x1
        fn @main() {
          %source = load @source
          %sampler = load @sampler
          %target = load @target
          %both: sampled_image<d2 f32 sampled> = sampled_image %source, %sampler
          %texel: f32x4 = tex_sample_lod %both, f32x2 (0.5, 0.5), lod: f32 1.0
          image_store %target, i32x3 (2, 0, 1), %texel
          return
        }""")


def test_images_have_levels_layers_and_samplers(blit):
    levels = [np.zeros((2, 4), np.float32), np.array([[0, 0.4]], np.float32)]
    target = np.zeros((2, 1, 3, 4), np.uint8, order="F")
    spv2ir.run(blit, bindings={0: Image(levels), 1: Sampler(linear=True), 2: target})
    assert target[1, 0, 2].tolist() == [51, 0, 0, 255]
    assert np.count_nonzero(target) == 2


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        (0, np.zeros((2, 2)), "channels of float64"),
        (0, np.zeros((2, 2, 3), np.uint8), "1, 2 or 4 channels"),
        (0, np.zeros((2, 2), np.int32), "the shader has float32"),
        (0, np.zeros(4, np.float32), "axes rows, columns"),
        (0, Image(np.zeros((2, 2), np.uint8), "rgb8"), "no format"),
        (0, Image([np.zeros((2, 2), np.uint8)] * 2), r"level 1 must be \(1, 1\)"),
        (0, Image(np.zeros((2, 2), np.uint8), sampler=Sampler()), "separately"),
        (0, Image(np.zeros((2, 2), np.uint8), Sampler()), "`format` is a name, not Sampler"),
        (1, Sampler(addressing="wrap"), "unknown name `wrap`"),
        (1, np.zeros(1), "expected a `Sampler`"),
        (2, np.zeros((2, 1, 3, 4), np.float32), "rgba8 has 4 of uint8"),
    ],
)
def test_an_image_that_does_not_fit_is_named(blit, key, value, cause):
    with pytest.raises(BindingError, match=rf"bindings\[{key}\].*{cause}"):
        spv2ir.run(blit, bindings={key: value})


def test_a_kernel_takes_images_and_samplers():
    module = spv2ir.translate(f"""{KERNEL}
        entry kernel "k" @k
        fn @k(%image: image<d2 readable>, %sampler: sampler, %out: ptr<global f32x4>) {{
          %both: sampled_image<d2 readable> = sampled_image %image, %sampler
          %texel: f32x4 = tex_sample_lod %both, f32x2 (1.5, 0.5), lod: f32 0.0
          store %out, %texel
          return
        }}""")
    texels, out = np.array([[0, 255]], np.uint8), spv2ir.zeros(module, 2, 1)
    spv2ir.run(module, Image(texels, "r8"), Sampler(normalized=False, max_lod=np.inf), out, local=1)
    assert out.tolist() == [[1, 0, 0, 1]]
    with pytest.raises(BindingError, match="'r8' or 'r8ui'"):
        spv2ir.run(module, texels, Sampler(), out, local=1)


def test_printing_goes_to_the_log_even_before_a_fault(endless, capsys):
    spv2ir.run(endless, bindings={0: np.uint32(1)})
    assert "started" in capsys.readouterr().out
    log = io.StringIO()
    with pytest.raises(Fault, match="`max_steps` raises it") as caught:
        spv2ir.run(endless, bindings={0: np.uint32(0)}, max_steps=1000, log=log, trace=0)
    assert caught.value.report == "step_limit"
    assert "started" in log.getvalue()
    assert "%value" in log.getvalue()


def test_a_fault_has_its_fields_and_changes_no_array(scale, scale_path):
    data = np.ones(100, np.float32)
    with pytest.raises(Fault) as caught:
        spv2ir.run(scale, bindings={0: data}, push={"factor": 2}, groups=2)
    fault = pickle.loads(pickle.dumps(caught.value))
    assert (type(fault), fault.kind, fault.report) == (Fault, "fault", "out_of_bounds")
    assert (fault.invocation, fault.pixel, fault.file) == ((100, 0, 0), None, str(scale_path))
    assert "load" in fault.excerpt
    assert (data == 1).all()
    robust = scale.with_passes("lower-robust-addresses")
    spv2ir.run(robust, bindings={0: data}, push={"factor": 2}, groups=2)
    assert (data == 2).all()


def test_a_limit_may_be_a_float_and_a_check_a_number(endless):
    with pytest.raises(Fault) as caught:
        spv2ir.run(endless, bindings={0: np.uint32(0)}, max_steps=1e3, check_races=1)
    assert caught.value.report == "step_limit"


def test_an_array_for_a_pointer_in_a_block_is_named():
    module = spv2ir.translate("""
        struct $Table block { next: ptr<global u32> offset=0 }
        var @table: uniform $Table set=0 binding=0
        entry compute "main" @main (@table) workgroup_size=1x1x1
        fn @main() {
          return
        }""")
    with pytest.raises(BindingError, match=r"bindings\[0\].next: only a member of `push`"):
        spv2ir.run(module, bindings={0: {"next": np.zeros(4, np.uint32)}})


def test_races_are_reported_on_request(scale):
    given = {"bindings": {0: np.ones(64, np.float32)}, "push": {"factor": 2}, "groups": (1, 2)}
    spv2ir.run(scale, **given)
    with pytest.raises(Fault) as caught:
        spv2ir.run(scale, **given, check_races=True)
    assert caught.value.report == "race"


def test_a_prepared_module_runs_with_its_profile_s_subgroups():
    module = spv2ir.translate("""
        struct $Size block { value: u32 offset=0 }
        var @out: storage $Size set=0 binding=0
        var @size: input u32 builtin=subgroup_size
        entry compute "main" @main (@size) workgroup_size=1x1x1
        fn @main() {
          %at = member @out index=0
          %size = load @size
          store %at, %size
          return
        }""")
    out, prepared = np.zeros((), np.uint32), module.prepared({"groups": {"subgroup_size": 64}})
    spv2ir.run(module, bindings={0: out}, subgroup_size=8)
    assert out == 8
    spv2ir.run(prepared, bindings={0: out})
    assert out == 64
    with pytest.raises(BindingError, match="profile's subgroup size"):
        spv2ir.run(prepared, bindings={0: out}, subgroup_size=8)


@pytest.mark.usefixtures("ctrl_c")
def test_other_threads_run_meanwhile_and_ctrl_c_stops_a_run(endless):
    # The run ends only by the signal, which the other thread needs the GIL to raise.
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    flag = np.uint32(0)
    run = spv2ir.run
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        run(endless, bindings={0: flag}, max_steps=1 << 32)
