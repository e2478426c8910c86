//! Whatever is translated is in the input of some snapshot.

use std::collections::{HashMap, HashSet};

use spirv::Op;
use spv2ir_frontend::{Options, assemble, translate};

use crate::translation::inputs;

/// The opcode and the operands of each instruction.
fn instructions(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = &words[5..];
    std::iter::from_fn(move || {
        let instruction = rest.split_off(..*rest.first()? as usize >> 16)?;
        Some((instruction[0] & 0xffff, &instruction[1..]))
    })
}

#[test]
fn each_translated_opcode_has_a_test() {
    let mut tested = HashSet::new();
    for (_, words) in inputs() {
        tested.extend(instructions(&words).map(|(opcode, _)| opcode));
    }
    let preamble = assemble("OpCapability Shader OpMemoryModel Logical GLSL450").unwrap();
    let is_translated = |opcode: &u32| {
        let words = [preamble.words(), &[1 << 16 | opcode]].concat();
        let error = translate(&words, &Options::default()).unwrap_err();
        !error.to_string().starts_with("Unhandled opcode")
    };
    let untested = (0..8192).filter(|opcode| !tested.contains(opcode)).filter(is_translated);
    assert_eq!(untested.map(|number| (number, Op::from_u32(number))).collect::<Vec<_>>(), []);
}

#[test]
fn each_instruction_of_each_extended_set_has_a_test() {
    let mut tested = HashSet::new();
    for (_, words) in inputs() {
        let mut sets = HashMap::new();
        for instruction in instructions(&words) {
            match (Op::from_u32(instruction.0), instruction.1) {
                (Some(Op::ExtInstImport), [id, name @ ..]) => {
                    let bytes = name.iter().flat_map(|word| word.to_le_bytes());
                    let name: String =
                        bytes.take_while(|&byte| byte != 0).map(char::from).collect();
                    sets.insert(id, name);
                }
                (Some(Op::ExtInst), [_, _, set, number, ..]) => {
                    tested.insert((sets[set].clone(), *number));
                }
                _ => {}
            }
        }
    }
    macro_rules! untested {
        ($($set:literal $instructions:ident)*) => {
            [$((0..256)
                .filter(|&number| !tested.contains(&($set.into(), number)))
                .filter_map(|number| Some(format!("{:?}", spirv::$instructions::from_u32(number)?)))
                .collect::<Vec<_>>()),*].concat()
        };
    }
    let untested = untested! {
        "GLSL.std.450" GlslStd450Op
        "OpenCL.std" OpenclStd100Op
        "SPV_AMD_gcn_shader" SpvAmdGcnShaderOp
        "SPV_AMD_shader_ballot" SpvAmdShaderBallotOp
        "SPV_AMD_shader_explicit_vertex_parameter" SpvAmdShaderExplicitVertexParameterOp
        "SPV_AMD_shader_trinary_minmax" SpvAmdShaderTrinaryMinmaxOp
    };
    // The set's grammar has this one, which its specification reserves.
    assert_eq!(untested, ["IMix"]);
}
