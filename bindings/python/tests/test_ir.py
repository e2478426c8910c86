import gc

import pytest

import spv2ir

TEXT = """
    struct $Data block {
      total: u32 offset=0
      each: [f32x3 stride=16] offset=16
    }
    var @data: storage $Data set=1 binding=2 restrict
    entry compute "main" @main (@data) workgroup_size=8x4x1
    fn @half(%x: f32x2) -> f32x2 {
      %y = fmul %x, f32x2 (0.5, -1.0)
      return %y
    }
    fn @main() {
      %at = member @data index=0
      %sum: i32 = loop ^0 (%i: i32 = i32 0) {
        %is_done = ieq %i, i32 -1
        if %is_done { exit ^0 %i }
        continue ^0 %i
      } continuing (%j: i32) {
        %next = iadd %j, i32 1
        repeat %next
      }
      %unused = call @half(f32x2 undef)
      store %at, %sum
      return
    }"""


@pytest.fixture
def module():
    return spv2ir.translate(TEXT)


def only(module, op):
    [found] = [it for it in module.instructions() if it.op == op]
    return found


def test_declarations_have_their_types(module):
    [entry], [data] = module.entry_points, module.variables
    assert (entry.name, entry.stage, entry.workgroup_size) == ("main", "compute", (8, 4, 1))
    assert (entry.function, entry.interface) == (module.functions[1], [data])
    assert (data.space, data.set, data.binding, data.flags) == ("storage", 1, 2, ["restrict"])
    assert (data.pointer.variable, data.pointer.type.pointee) == (data, data.type)
    total, each = data.type.members
    assert (total.name, total.type.size, each.offset) == ("total", 4, 16)
    assert (each.type.kind, each.type.count) == ("array", None)
    vector = each.type.element
    assert (vector.kind, vector.scalar, vector.count, str(vector)) == ("vector", "f32", 3, "f32x3")


def test_instructions_lead_to_their_operands_and_regions(module):
    loop, store, call = (only(module, op) for op in ["loop", "store", "call"])
    assert store.operands[1].producer == loop
    assert "writes" in store.properties
    assert str(store) == "store %at, %sum"
    assert only(module, "member").attrs == {"index": 0}
    assert only(module, "if").regions[0].instructions[0].attrs == {"target": loop}
    assert call.attrs["callee"].name == "half"
    body, continuing = loop.regions
    assert [it.op for it in continuing.instructions] == ["iadd", "repeat"]
    assert (body.owner, body.params[0].region, loop.parent.owner.name) == (loop, body, "main")


def test_constants_are_python_s_numbers(module):
    parameter, factors = only(module, "fmul").operands
    assert (parameter.kind, parameter.constant) == ("param", None)
    assert (factors.constant, factors.bits) == ((0.5, -1.0), [0x3F000000, 0xBF800000])
    assert only(module, "ieq").operands[1].constant == 2**32 - 1
    assert only(module, "call").operands[0].kind == "undef"


def test_blocks_have_phis_and_edges(module):
    blocks = module.entry_points[0].function.blocks()
    [header] = [block for block in blocks if len(block.predecessors) == 2]
    [phi] = header.phis
    assert sorted(str(value) for _, value in phi.incoming) == ["%next", "i32 0"]
    assert (header.loop_depth, header.condition.name) == (1, "is_done")
    assert {header.cases[0][1], header.default} == set(header.successors)
    assert [block.end.op for block in blocks if not block.successors] == ["return"]


def test_objects_outlive_their_module_and_its_passes():
    module = spv2ir.translate(TEXT)
    texts = {}
    for instruction in module.instructions():
        texts[instruction] = str(instruction)
        optimized = module.optimized()
    assert all(instruction in texts for instruction in module.instructions())
    assert not any(instruction in texts for instruction in optimized.instructions())
    del module, optimized
    gc.collect()
    assert all(str(instruction) == text for instruction, text in texts.items())


def test_every_field_of_every_object_can_be_read(root):
    modules = [spv2ir.translate(path) for path in sorted(root.glob("examples/*/*.ir"))]
    modules += [spv2ir.translate(root / "tests/e2e/reflection/sample.ir"), modules[0].prepared()]
    waiting = [it for module in modules for it in (*module.entry_points, *module.variables)]
    waiting += [block for module in modules for it in module.functions for block in it.blocks()]
    seen = set()
    while waiting:
        if isinstance(it := waiting.pop(), list | tuple):
            waiting += it
        elif type(it).__module__ == "spv2ir.ir" and it not in seen:
            seen.add(it)
            assert repr(it)
            waiting += [getattr(it, name) for name in dir(it) if not name.startswith("_")]
    assert {type(it).__name__ for it in seen} == set(spv2ir.ir.__all__)
