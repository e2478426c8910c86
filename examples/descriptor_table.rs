//! A driver's binding model, through the public API alone.
//!
//! This driver keeps all of a pipeline's buffer descriptors in one table, and reads an entry with
//! an intrinsic of its own. The optimizer and the divergence analysis honour its declaration.
//!
//! ```text
//! cargo run --example descriptor_table [SHADER.spv]
//! ```

use std::collections::HashMap;
use std::error::Error;

use spv2ir::ir::{Module, Op, Properties, Type, Variable};
use spv2ir::passes::analysis::Divergence;
use spv2ir::passes::{self, lower};

/// `outputs[gl_LocalInvocationIndex].value = inputs.value + inputs.value`
const SHADER: &str = r#"
OpCapability Shader
OpCapability ShaderNonUniform
OpCapability StorageBufferArrayNonUniformIndexing
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %lane %input %outputs
OpExecutionMode %main LocalSize 4 1 1
OpName %input "input"
OpName %outputs "outputs"
OpDecorate %lane BuiltIn LocalInvocationIndex
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %outputs DescriptorSet 0
OpDecorate %outputs Binding 0
OpDecorate %input DescriptorSet 1
OpDecorate %input Binding 3
OpDecorate %to NonUniform
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%four = OpConstant %uint 4
%block = OpTypeStruct %uint
%blocks = OpTypeArray %block %four
%lane_pointer = OpTypePointer Input %uint
%uint_pointer = OpTypePointer StorageBuffer %uint
%block_pointer = OpTypePointer StorageBuffer %block
%blocks_pointer = OpTypePointer StorageBuffer %blocks
%signature = OpTypeFunction %void
%lane = OpVariable %lane_pointer Input
%outputs = OpVariable %blocks_pointer StorageBuffer
%input = OpVariable %block_pointer StorageBuffer
%main = OpFunction %void None %signature
%start = OpLabel
%index = OpLoad %uint %lane
%first = OpAccessChain %uint_pointer %input %zero
%a = OpLoad %uint %first
%second = OpAccessChain %uint_pointer %input %zero
%b = OpLoad %uint %second
%sum = OpIAdd %uint %a %b
%to = OpAccessChain %uint_pointer %outputs %index %zero
OpStore %to %sum
OpReturn
OpFunctionEnd
"#;

fn main() -> Result<(), Box<dyn Error>> {
    let options = spv2ir::Options::default();
    let translation = match std::env::args_os().nth(1) {
        Some(path) => spv2ir::translate_bytes(&std::fs::read(path)?, &options)?,
        None => spv2ir::translate(spv2ir::assemble(SHADER)?.words(), &options)?,
    };
    let mut module = translation.module;

    passes::optimize(&mut module)?;
    lower_to_table(&mut module)?;
    lower::Addresses::default().run(&mut module)?;
    // The intrinsic is pure, so this merges reads of one entry.
    passes::optimize(&mut module)?;
    module.verify()?;
    println!("{module}");

    // A uniform entry can go to scalar registers.
    let divergence = Divergence::of(&module);
    for read in module.insts_of(Op::Intrinsic) {
        let kind = if divergence.is_uniform(read.result()) { "uniform" } else { "divergent" };
        println!("; a {kind} read of the table");
    }
    Ok(())
}

/// Replaces each use of a buffer with a read of its entry in the table.
fn lower_to_table(module: &mut Module) -> Result<bool, passes::Error> {
    let first_entries = table_layout(module);
    let mut lowering = lower::Descriptors::new(|b, descriptor| {
        // Images and samplers stay as they are.
        let buffer = Type::untyped_pointer(descriptor.ty.space()?);
        let entry = b.iadd(*first_entries.get(&descriptor.variable)?, descriptor.index);
        let read =
            b.module.declare_intrinsic("table_entry", &[Type::I32], &[buffer], Properties::PURE);
        Some(b.intrinsic(read).value(&[entry]))
    });
    lowering.run(module)
}

/// The first entry of each buffer variable, in the order of sets and bindings.
fn table_layout(module: &Module) -> HashMap<Variable, i64> {
    use spv2ir::ir::{Space, TypeKind};
    let is_buffer = |space| matches!(space, Space::Uniform | Space::Storage);
    let mut buffers: Vec<_> =
        module.variables().filter(|(_, def)| is_buffer(def.space())).collect();
    buffers.sort_by_key(|(_, def)| (def.qualifiers.set, def.qualifiers.binding));
    let (mut layout, mut next) = (HashMap::new(), 0);
    for (variable, def) in buffers {
        layout.insert(variable, next);
        // A real driver takes the count from the pipeline's layout.
        next += match def.ty().map(|ty| module.types.kind(ty)) {
            Some(TypeKind::Array(array)) => array.length.map_or(1024, i64::from),
            _ => 1,
        };
    }
    layout
}
