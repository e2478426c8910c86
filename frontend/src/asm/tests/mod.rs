mod disassembly;
mod instructions;
mod literals;
mod text;

use super::{HEADER_WORDS, assemble};

/// The words after the header.
fn body(text: &str) -> Vec<u32> {
    assemble(text).unwrap().into_words().split_off(HEADER_WORDS)
}

/// The operands of the text's last instruction.
fn last_operands(text: &str) -> Vec<u32> {
    let mut assembly = assemble(text).unwrap();
    let (start, _) = assembly.instructions.pop().unwrap();
    assembly.words.split_off(start + 1)
}

fn error(text: &str) -> String {
    assemble(text).unwrap_err().to_string()
}

/// A seeded xorshift generator.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }
}

/// Every form of operand, as the disassembler writes it.
const SAMPLE: &str = r#"OpCapability Shader
%1 = OpExtInstImport "GLSL.std.450"
%2 = OpExtInstImport "OpenCL.DebugInfo.100"
OpEntryPoint Fragment %20 "a \"quoted\" \\ naïve" %21 %22
OpDecorate %21 FPMaxErrorDecorationINTEL 2.5
OpGroupMemberDecorate %23 %24 1 %25 2
%3 = OpTypeInt 64 1
%4 = OpTypeInt 8 1
%5 = OpTypeFloat 16 BFloat16KHR
%6 = OpTypeFloat 64
%7 = OpTypeImage %6 2D 0 0 0 1 Unknown
%8 = OpConstant %3 -5000000000
%9 = OpConstant %4 -128
%10 = OpConstant %5 -0x1.8p+128
%11 = OpConstant %6 0.1
%12 = OpSpecConstantOp %3 CompositeExtract %26 1 2
%13 = OpExtInst %6 %1 FMax %11 %11
%14 = OpExtInst %27 %2 DebugOperation BitPiece 8 16
%15 = OpLoad %6 %21 Volatile|Aligned 16
OpSelectionMerge %28 None
OpSwitch %8 %28 -1 %29 4294967296 %30
OpReturn"#;
