//! What a module costs is bounded by its size, and the deepest that we allow needs little stack.

use std::fmt::Write;

use spv2ir_frontend::{DiagnosticKind, Error, Options, assemble, limits, translate};
use spv2ir_ir::Types;

use crate::allocations::bytes_allocated_by;

const STACK_BYTES: usize = 512 << 10;
/// Generous, and still far below what any case here costs when its work is not shared.
const BYTES_PER_WORD: usize = 4 << 10;
/// What [`limits::FREE_WORK`] lets any module allocate before it is refused.
const FREE_BYTES: usize = limits::FREE_WORK * 512;

/// A compute shader with `%main` last.
fn module(decorations: &str, declarations: &str, body: &str) -> Vec<u32> {
    let text = format!(
        r#"OpCapability Shader
        OpCapability ReplicatedCompositesEXT
        OpExtension "SPV_EXT_replicated_composites"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        {decorations}
        %void = OpTypeVoid
        %bool = OpTypeBool
        %u32 = OpTypeInt 32 0
        %action = OpTypeFunction %void
        %true = OpConstantTrue %bool
        %one = OpConstant %u32 1
        {declarations}
        %main = OpFunction %void None %action
        %entry = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"#
    );
    assemble(&text).unwrap().into_words()
}

/// `pattern` for each level, in which `#` is the level and `^` the one before it.
fn levels(count: u32, pattern: &str) -> String {
    (1..=count).fold(String::new(), |mut text, level| {
        let line = pattern.replace('#', &level.to_string()).replace('^', &(level - 1).to_string());
        writeln!(text, "{line}").unwrap();
        text
    })
}

/// Translates, verifies, prints and drops a module, on a small stack and in little memory.
fn process(words: &[u32]) -> Result<String, Error> {
    let work = || {
        let module = translate(words, &Options::default())?.module;
        module.verify().unwrap();
        Ok(module.to_string())
    };
    let (outcome, bytes) = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, || bytes_allocated_by(work)).unwrap().join().unwrap()
    });
    let free = if outcome.is_ok() { 1 << 20 } else { FREE_BYTES };
    assert!(bytes < free + BYTES_PER_WORD * words.len(), "{bytes} bytes, {} words", words.len());
    outcome
}

fn assert_over_limit(words: &[u32], limit: impl ToString) {
    let error = process(words).unwrap_err();
    assert_eq!(error.diagnostic().kind, DiagnosticKind::Limit, "{error}");
    assert!(error.to_string().contains(&limit.to_string()), "{error}");
}

/// Does to an object of the type `%top` all that can be done to an aggregate.
fn moving(types: &str, first_part: &str) -> Vec<u32> {
    let declarations = format!(
        "{types}
        %pointer = OpTypePointer Function %top
        %null = OpConstantNull %top
        %identity = OpTypeFunction %top %top
        %pass = OpFunction %top None %identity
        %given = OpFunctionParameter %top
        %start = OpLabel
        OpReturnValue %given
        OpFunctionEnd"
    );
    let body = format!(
        "%variable = OpVariable %pointer Function %null
        %loaded = OpLoad %top %variable
        %part = OpCompositeExtract {first_part} %loaded 0
        %changed = OpCompositeInsert %top %part %null 1
        %filled = OpCompositeConstructReplicateEXT %top %part
        %called = OpFunctionCall %top %pass %changed
        OpBranch %next
        %next = OpLabel
        %merged = OpPhi %top %called %entry
        OpStore %variable %merged"
    );
    module("", &declarations, &body)
}

#[test]
fn a_huge_id_bound_costs_nothing() {
    let mut words = module("", &format!("%{} = OpConstant %u32 2", limits::ID_BOUND - 1), "");
    assert_eq!(words[3], limits::ID_BOUND);
    process(&words).unwrap();
    words[3] += 1;
    assert_over_limit(&words, limits::ID_BOUND);
}

#[test]
fn a_huge_array_is_never_expanded() {
    for element in ["OpTypeFloat 32", "OpTypeStruct"] {
        let types = format!(
            "%element = {element}
            %length = OpConstant %u32 4294967295
            %top = OpTypeArray %element %length"
        );
        assert!(process(&moving(&types, "%element")).unwrap().contains("[4294967295 x "));
    }
}

#[test]
fn types_that_double_are_shared() {
    for (leaf, depth) in [("OpTypeStruct", 200), ("OpTypeFloat 32", 28)] {
        let doubling = levels(depth, "%t# = OpTypeStruct %t^ %t^");
        let types = format!("%t0 = {leaf}\n{doubling} %top = OpTypeStruct %t{depth} %t{depth}");
        process(&moving(&types, &format!("%t{depth}"))).unwrap();
    }
}

#[test]
fn the_layout_of_a_doubling_buffer_is_checked_once_for_each_type() {
    let offsets = levels(200, "OpMemberDecorate %t# 0 Offset 0\nOpMemberDecorate %t# 1 Offset 0");
    let types = levels(200, "%t# = OpTypeStruct %t^ %t^");
    let declarations = format!(
        "%t0 = OpTypeStruct\n{types}
        %pointer = OpTypePointer Uniform %t200
        %buffer = OpVariable %pointer Uniform"
    );
    process(&module(&format!("OpDecorate %t200 Block\n{offsets}"), &declarations, "")).unwrap();
}

#[test]
fn constants_that_double_are_shared() {
    let doubling = levels(28, "%t# = OpTypeStruct %t^ %t^\n%c# = OpConstantComposite %t# %c^ %c^");
    let declarations = format!(
        "%t0 = OpTypeFloat 32\n%c0 = OpConstant %t0 1\n{doubling}
        %pointer = OpTypePointer Function %t28"
    );
    process(&module("", &declarations, "%variable = OpVariable %pointer Function %c28")).unwrap();
}

#[test]
fn a_change_to_a_huge_constant_is_refused() {
    let declarations = "%length = OpConstant %u32 1000000000
        %array = OpTypeArray %u32 %length
        %null = OpConstantNull %array
        %changed = OpSpecConstantOp %array CompositeInsert %one %null 0";
    assert_over_limit(&module("", declarations, ""), limits::WORK_PER_WORD);
}

#[test]
fn decoration_groups_cannot_double_or_multiply() {
    let group = |decorations: u32| {
        levels(decorations, "OpDecorate %g0 RelaxedPrecision") + "%g0 = OpDecorationGroup\n"
    };
    let doubling = levels(60, "OpGroupDecorate %g^ %g# %g#\n%g# = OpDecorationGroup");
    assert_over_limit(&module(&(group(1) + &doubling), "", ""), limits::WORK_PER_WORD);
    let many = format!("{} OpGroupDecorate %g0 {}", group(2000), "%one ".repeat(2000));
    assert_over_limit(&module(&many, "", ""), limits::WORK_PER_WORD);
}

#[test]
fn a_long_name_is_not_stored_or_printed_for_each_use() {
    let name = "n".repeat(100_000);
    let uses =
        "%sum = OpIAdd %u32 %one %one\n".to_owned() + &levels(5000, "%v# = OpIAdd %u32 %sum %sum");
    process(&module(&format!("OpName %sum \"{name}\""), "", &uses)).unwrap();

    let by_group = format!(
        "OpMemberName %group 0 \"{name}\"\n%group = OpDecorationGroup
        OpGroupMemberDecorate %group {}",
        "%struct 0 ".repeat(5000)
    );
    process(&module(&by_group, "%struct = OpTypeStruct %u32", "")).unwrap_err();

    let functions = levels(
        5000,
        "%f# = OpFunction %void None %unary\n%x = OpFunctionParameter %u32\nOpFunctionEnd",
    );
    let declarations = format!("%unary = OpTypeFunction %void %u32\n{functions}");
    process(&module(&format!("OpName %x \"{name}\""), &declarations, "")).unwrap_err();
}

/// A chain of this many functions, `%main` included, each of which calls the next `calls` times.
fn call_chain(length: u32, calls: u32) -> Vec<u32> {
    let calls: String =
        (0..calls).map(|call| format!("%r{call}_# = OpFunctionCall %void %f^\n")).collect();
    let function = |calls: &str| {
        format!(
            "%f# = OpFunction %void None %action\n%l# = OpLabel\n{calls}OpReturn\nOpFunctionEnd\n"
        )
    };
    let functions = function("").replace('#', "0") + &levels(length - 2, &function(&calls));
    module("", &functions, &format!("%r = OpFunctionCall %void %f{}", length - 2))
}

#[test]
fn calls_that_double_are_not_followed() {
    assert_eq!(process(&call_chain(200, 2)).unwrap().matches("call ").count(), 2 * 198 + 1);
}

#[test]
fn the_longest_call_chain_needs_little_stack() {
    process(&call_chain(limits::CALL_DEPTH, 1)).unwrap();
    assert_over_limit(&call_chain(limits::CALL_DEPTH + 1, 1), limits::CALL_DEPTH);
}

/// Constructs that nest: `opening` leads from the block before `%in#` to it, and `closing` from
/// there back to `%out#`.
fn nested(depth: u32, opening: &str, closing: &str) -> Vec<u32> {
    let closings: Vec<_> =
        levels(depth, &format!("{closing}\n|")).split('|').map(String::from).collect();
    let closings: String = closings.into_iter().rev().collect();
    module("", "", &(levels(depth, opening) + &closings))
}

#[test]
fn the_deepest_nesting_needs_little_stack() {
    let leave = "OpBranch %out#\n%out# = OpLabel";
    let shapes = [
        (
            "OpSelectionMerge %out# None\nOpBranchConditional %true %in# %out#\n%in# = OpLabel",
            leave,
        ),
        ("OpSelectionMerge %out# None\nOpSwitch %one %out# 1 %in#\n%in# = OpLabel", leave),
        (
            "OpBranch %head#\n%head# = OpLabel\nOpLoopMerge %out# %next# None
            OpBranch %in#\n%in# = OpLabel",
            "OpBranch %next#\n%next# = OpLabel
            OpBranchConditional %true %head# %out#\n%out# = OpLabel",
        ),
    ];
    for (opening, closing) in shapes {
        process(&nested(limits::NESTING, opening, closing)).unwrap();
    }
    assert_over_limit(&nested(limits::NESTING + 1, shapes[0].0, leave), limits::NESTING);
}

#[test]
fn the_deepest_type_needs_little_stack() {
    let deep = |depth: u32, wrapper: &str| {
        let pattern = format!("%t# = {wrapper}\n%c# = OpConstantComposite %t# %c^");
        let declarations = format!(
            "%t0 = OpTypeFloat 32\n%c0 = OpConstant %t0 1\n{}
            %private = OpTypePointer Private %t{depth}
            %variable = OpVariable %private Private %c{depth}",
            levels(depth, &pattern)
        );
        let body = format!(
            "OpStore %variable %c{depth}\n%loaded = OpLoad %t{depth} %variable
            OpStore %variable %loaded"
        );
        module("", &declarations, &body)
    };
    for wrapper in ["OpTypeStruct %t^", "OpTypeArray %t^ %one"] {
        process(&deep(Types::MAX_DEPTH, wrapper)).unwrap();
        assert_over_limit(&deep(Types::MAX_DEPTH + 1, wrapper), Types::MAX_DEPTH);
    }
}

#[test]
fn warnings_stop_at_their_limit() {
    let words = module(&levels(1000, "OpDecorate %missing# RelaxedPrecision"), "", "");
    assert_eq!(translate(&words, &Options::default()).unwrap().warnings.len(), limits::WARNINGS);
}

#[test]
fn the_memory_limit_stops_a_long_block_of_common_instructions_before_its_end() {
    let cell = "%pointer = OpTypePointer Private %u32 %cell = OpVariable %pointer Private";
    for line in ["%v# = OpIAdd %u32 %one %one", "%v# = OpLoad %u32 %cell", "OpStore %cell %one"] {
        let words = module("", cell, &levels(20_000, line));
        let least = size_of_val(words.as_slice()) * limits::MEMORY_PER_BYTE;
        let error = translate(&words, &Options::default().memory_limit(least)).unwrap_err();
        assert_eq!(error.diagnostic().kind, DiagnosticKind::Limit, "{error}");
        assert!(error.diagnostic().word_offset.unwrap() < words.len() * 9 / 10, "{line}");
    }
}
