import ctypes
import html.parser
import importlib.metadata
import json
import pickle
import platform
from pathlib import Path

import numpy as np
import pytest

import spv2ir

OPEN = """
    spec 3 samples: u32 = 4 open &samples
    var @weights: workgroup [&samples x f32]
    """


def test_every_kind_of_input_gives_the_same_module(scale_path, tmp_path):
    module = spv2ir.translate(spv2ir.translate(scale_path).to_spirv())
    words = np.frombuffer(module.to_spirv(), "<u4")
    (path := tmp_path / "ünï\udcff.spv").write_bytes(words.tobytes())
    binaries = [path, str(path), words, words.astype(">u4"), bytearray(words), words.repeat(2)[::2]]
    assert len({str(spv2ir.translate(source)) for source in binaries}) == 1
    for source in [str(module), module.to_binary(), "\ufeff" + str(module).replace("\n", "\r\n")]:
        assert str(spv2ir.translate(source)) == str(module)
    assert str(spv2ir.translate(scale_path.read_text())) == str(spv2ir.translate(scale_path))


def test_what_is_no_module_is_named():
    with pytest.raises(spv2ir.Error, match="looks like GLSL") as caught:
        spv2ir.translate("#version 450\nvoid main() {}")
    assert caught.value.kind == "malformed"
    with pytest.raises(FileNotFoundError):
        spv2ir.translate("missing.spv")
    with pytest.raises(TypeError, match="not int"):
        spv2ir.translate(3)


def test_an_error_has_its_place_and_survives_pickling(scale_path, tmp_path):
    text = scale_path.read_text().replace("OpFMul %float", "OpFMul %uint")
    (path := tmp_path / "bad.spvasm").write_text(text)
    with pytest.raises(spv2ir.Error) as caught:
        spv2ir.translate(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.file) == ("invalid", str(path))
    assert "OpFMul" in error.excerpt
    assert error.excerpt == text.splitlines()[error.line - 1]
    assert error.word_offset > 5
    assert error.diagnostics == caught.value.diagnostics
    assert str(error) == str(caught.value)
    assert f"{path}:{error.line}:" in str(error)


def test_a_tolerated_violation_warns_unless_strict(scale_path):
    text = scale_path.read_text().replace("%void = ", "%long = OpTypeInt 64 0\n%void = ")
    with pytest.warns(spv2ir.ModuleWarning, match="Int64") as record:
        module = spv2ir.translate(text)
    assert record[0].filename == __file__
    assert [(it.severity, it.kind) for it in module.warnings] == [("warning", "invalid")]
    with pytest.raises(spv2ir.Error, match="Int64"):
        spv2ir.translate(text, strict=True)


def test_vulkan_s_rules_can_be_checked_and_relaxed(scale_path):
    text = scale_path.read_text()
    text = text.replace("%Push = OpTypeStruct %float", "%Push = OpTypeStruct %float %uvec3")
    text = text.replace("OpDecorate %Data", "OpMemberDecorate %Push 1 Offset 8\nOpDecorate %Data")
    with pytest.raises(spv2ir.Error, match="16"):
        spv2ir.translate(text, target_env="vulkan1.3")
    assert spv2ir.translate(text, target_env="vulkan1.3", relax=["scalar-block-layout"]).functions


@pytest.mark.parametrize("option", ["stage", "target_env", "relax"])
def test_an_unknown_name_lists_the_choices(scale_path, option):
    with pytest.raises(ValueError, match="choose from"):
        spv2ir.translate(scale_path, **{option: "nonsense"})


def test_the_memory_limit_is_named_as_python_spells_it(scale):
    with pytest.raises(spv2ir.Error, match="`memory_limit` raises it") as caught:
        spv2ir.translate(scale.to_binary(), memory_limit=64)
    assert caught.value.kind == "limit"


@pytest.mark.parametrize("spec", [{0: 2}, {"BIAS": 2.0}, {np.int64(0): np.float32(2)}])
def test_constants_are_set_early_or_late(scale_path, spec):
    still_open = spv2ir.translate(scale_path, keep_spec_open=True)
    late = [still_open.specialized(spec), still_open.optimized().specialized(spec)]
    for module in [spv2ir.translate(scale_path, spec=spec), *late]:
        data = np.ones(64, np.float32)
        spv2ir.run(module, bindings={0: data}, push={"factor": 3})
        assert (data == 5).all()


@pytest.mark.parametrize("spec", [{1: 2}, {"bias": 2}, {0: True}, {0: 1, "BIAS": 2}])
def test_a_constant_that_does_not_fit_is_refused(scale_path, spec):
    with pytest.raises(spv2ir.Error, match="specialization constant") as caught:
        spv2ir.translate(scale_path, spec=spec)
    assert caught.value.kind == "options"


def test_options_apply_to_ir_too():
    assert "[16 x f32]" in str(spv2ir.translate(OPEN, spec={"samples": 16}))
    assert "[4 x f32]" in str(spv2ir.translate(OPEN))
    assert "[&samples x f32]" in str(spv2ir.translate(OPEN, keep_spec_open=True))
    text = 'entry vertex "a" @f\nentry fragment "b" @f\nfn @f() { return }'
    assert [it.name for it in spv2ir.translate(text, stage="fragment").entry_points] == ["b"]


def test_a_profile_is_a_name_a_file_or_a_dict(scale_path, tmp_path):
    scale = spv2ir.translate(scale_path, spec={0: 1})
    unfused = {"floats": {"fuse": []}}
    (path := tmp_path / "gpu.json").write_text(json.dumps({"version": 1, **unfused}), "utf-8-sig")
    assert "fma" in str(scale.prepared("default"))
    for profile in [unfused, path, str(path)]:
        assert "fma" not in str(scale.prepared(profile))
    with pytest.raises(spv2ir.Error, match="none of default, minimal"):
        scale.prepared("minimum")
    with pytest.raises(spv2ir.Error, match="flaots"):
        scale.prepared({"flaots": {}})


def test_a_profile_may_hold_numpy_s_numbers(scale):
    profile = {"groups": {"subgroup_size": np.int64(16)}, "arithmetic": {"int64": np.False_}}
    with pytest.raises(spv2ir.BindingError, match="has 16 and 8"):
        spv2ir.run(scale.prepared(profile), subgroup_size=8)
    with pytest.raises(spv2ir.Error, match=r"groups\.subgroup_size: invalid type"):
        scale.prepared({"groups": {"subgroup_size": {16}}})


@pytest.mark.parametrize("key", [-1, 2**32, 0.5])
def test_a_wrong_id_is_named(scale_path, key):
    with pytest.raises(spv2ir.Error, match=rf"spec\[{key}\]: a key is a name, or an id"):
        spv2ir.translate(scale_path, spec={key: 1})


def test_passes_run_by_name_and_leave_the_module_alone(scale):
    before = str(scale)
    assert "lower-addresses" in spv2ir.passes()
    assert "load_at" in str(scale.with_passes("optimize", "lower-addresses"))
    assert str(scale) == before
    with pytest.raises(ValueError, match="no pass"):
        scale.with_passes("nonsense")


def test_libraries_resolve_imports():
    library = spv2ir.translate("""module kernel64 memory_model=opencl
        fn @seven() -> i32 export="seven" { return i32 7 }""")
    text = """module kernel64 memory_model=opencl
        entry kernel "k" @k
        fn @seven() -> i32 import="seven"
        fn @k(%out: ptr<global i32>) {
          %value = call @seven()
          store %out, %value
          return
        }"""
    out = np.zeros(1, np.int32)
    spv2ir.run(spv2ir.translate(text, libraries=[library]), out, local=1)
    assert out[0] == 7


def test_each_output_has_its_options(scale, saxpy):
    assert scale.to_spirv(version="1.5")[4:8] == bytes([0, 5, 1, 0])
    assert "nvptx" in scale.to_llvm("nvptx")
    assert saxpy.to_llvm("host", global_offset=True) != saxpy.to_llvm("host")
    assert scale.to_dot().startswith("digraph")
    assert len(scale.to_text(origins=True)) > len(scale.to_text())
    assert scale.reflect()["spec_constants"][0]["name"] == "BIAS"
    page = scale.optimized().to_html()
    assert "OpFMul" in page
    assert "<h2>optimize</h2>" in page
    with pytest.raises(spv2ir.Error) as caught:
        saxpy.to_spirv()
    assert caught.value.kind == "unsupported"


def tags(text):
    found = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(text)
    return found


def test_a_notebook_gets_one_sandboxed_frame_in_which_names_stay_text(scale_path):
    name = r"\"></iframe></pre><img src=x>&lt;"
    module = spv2ir.translate(scale_path.read_text().replace('"data"', f'"{name}"'))
    [(tag, attributes)] = tags(module._repr_html_())
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
    assert attributes["srcdoc"] == module.to_html()
    assert "&lt;img src=x&gt;&amp;lt;" in attributes["srcdoc"]
    assert "img" not in dict(tags(attributes["srcdoc"]))


def test_a_pickled_module_still_runs_by_name(scale):
    prepared = scale.prepared()
    assert prepared.functions
    copy = pickle.loads(pickle.dumps(prepared))
    data = np.ones(64, np.float32)
    spv2ir.run(copy, bindings={"data": data}, push={"factor": 2})
    assert (data == 2).all()
    assert str(copy) == str(prepared)


def test_the_distribution_has_its_licences_and_types():
    installed = [*importlib.metadata.files("spv2ir"), *Path(spv2ir.__file__).parent.iterdir()]
    files = {file.name for file in installed}
    assert {"LICENSE-MIT", "LICENSE-APACHE", "py.typed", "_core.pyi"} <= files
    assert importlib.metadata.version("spv2ir") == spv2ir.__version__


@pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="it needs C's constant"
)
def test_the_threads_rounding_mode_changes_no_constant_and_is_kept():
    module = spv2ir.translate("""
        fn @tenth() -> f64 export="tenth" {
          %tenth = fdiv f64 1.0, f64 10.0
          return %tenth
        }""")
    c, nearest, toward_zero = ctypes.CDLL("libm.so.6"), 0, 0xC00
    c.fesetround(toward_zero)
    try:
        text, one = str(module.optimized()), 1.0
        own = one / 10.0
    finally:
        c.fesetround(nearest)
    assert "return f64 0.1\n" in text
    assert own < 0.1
