//! OpenCL's `printf` and Vulkan's debug printf, as C's.
//!
//! The format is rewritten here, so that it asks for exactly the arguments that it is given: each
//! number at 64 bits, a vector as its components, and a string in place.

use std::fmt::Write;

use spv2ir_ir::{InstRef, Op, Scalar, Value};

use super::Writer;
use crate::llvm::syntax::{Ty, Val};
use crate::llvm::{Result, unsupported};
use crate::printf::{Conversion, Piece, pieces, separator};

impl Writer<'_> {
    pub(super) fn printf(&mut self, inst: InstRef<'_>) -> Result<Val> {
        let (format, operands) = match inst.format().map(|name| self.module.text(name)) {
            Some(line) => {
                (format!("{}\n", line.strip_suffix('\n').unwrap_or(line)), inst.operands())
            }
            None if inst.op() == Op::Printf => {
                (self.literal(inst.operands()[0])?, &inst.operands()[1..])
            }
            None => ("\n".into(), inst.operands()),
        };
        let (mut text, mut arguments) = (String::new(), Vec::new());
        for piece in pieces(&format, operands) {
            match piece {
                Piece::Text(plain) => text += &plain.replace('%', "%%"),
                Piece::Argument(conversion, operand) => {
                    self.convert(&conversion, operand, &mut text, &mut arguments)?;
                }
            }
        }
        let format = self.string(&text)?;
        self.machine.printf(self.code, format, text.len() as u64 + 1, &arguments);
        Ok(Ty::I32.constant(0))
    }

    fn convert(
        &mut self,
        conversion: &Conversion<'_>,
        operand: Value,
        text: &mut String,
        arguments: &mut Vec<Val>,
    ) -> Result {
        let ty = self.module.type_of(operand);
        if ty.is_pointer() && conversion.letter == 's' {
            *text += &conversion.string(&self.literal(operand)?).replace('%', "%%");
            return Ok(());
        }
        let Conversion { flags, width, .. } = *conversion;
        let width = if width > 0 { width.to_string() } else { String::new() };
        let precision = conversion.precision.map(|digits| format!(".{digits}")).unwrap_or_default();
        let letter = match conversion.letter {
            'p' => "llx".into(),
            's' => "llu".into(),
            'd' | 'i' | 'o' | 'u' | 'x' | 'X' => format!("ll{}", conversion.letter),
            letter => letter.into(),
        };
        let prefix = if conversion.letter == 'p' { "#" } else { "" };

        let whole = self.value(operand)?;
        for index in 0..ty.count() {
            let component = if ty.is_vector() { self.code.extract(whole, index) } else { whole };
            arguments.push(self.promote(conversion, component));
            let _ = write!(
                text,
                "{}%{prefix}{flags}{width}{precision}{letter}",
                if index > 0 { separator(self.module) } else { "" }
            );
        }
        Ok(())
    }

    /// A scalar as the `double`, `long long` or, for a character, `int` that C expects.
    fn promote(&mut self, conversion: &Conversion<'_>, value: Val) -> Val {
        let is_float = value.ty.scalar().is_float();
        let value = match value.ty {
            Ty::Pointer(_) => self.code.cast("ptrtoint", value, Ty::I64),
            _ => value,
        };
        if "fFeEgGaA".contains(conversion.letter) {
            return self.code.cast(
                if is_float { "fpext" } else { "sitofp" },
                value,
                Ty::of(Scalar::F64),
            );
        }
        let bits = if is_float {
            self.code.cast("bitcast", value, Ty::int(value.ty.bits()))
        } else {
            value
        };
        let cut = self.code.resize("zext", bits, conversion.length.map_or(bits.ty, Ty::of));
        match conversion.letter {
            'c' => self.code.resize("zext", cut, Ty::I32),
            'd' | 'i' if cut.ty != Ty::BOOL => self.code.cast("sext", cut, Ty::I64),
            _ => self.code.cast("zext", cut, Ty::I64),
        }
    }

    fn literal(&mut self, pointer: Value) -> Result<String> {
        let Some(bytes) = self.bytes_at(pointer)? else {
            return unsupported("`printf` with a string that is no literal");
        };
        let string = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(String::from_utf8_lossy(string).into())
    }
}
