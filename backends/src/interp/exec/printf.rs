//! OpenCL's `printf`, and Vulkan's debug printf, which has the same conversions.

use spv2ir_ir::{InstRef, Scalar, Value};

use super::Machine;
use crate::interp::error::Result;
use crate::interp::memory::Pointer;
use crate::interp::program::Register;
use crate::interp::races::Access;
use crate::printf::{Conversion, Piece, escape_controls, pieces, separator};

pub(super) fn debug_printf(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let format = machine.module.text(inst.format().unwrap_or_default());
    machine.each_lane(|m, lane| {
        let text = m.format(format, inst.operands(), lane)?;
        m.print(&format!("{}\n", text.strip_suffix('\n').unwrap_or(&text)))
    })
}

pub(super) fn printf(machine: &mut Machine<'_>, inst: InstRef<'_>, format: Register) -> Result {
    machine.define(inst, |m, lane| {
        let format = m.string(m.pointer(format, lane), lane)?;
        let text = m.format(&format, &inst.operands()[1..], lane)?;
        m.print(&text).map(|()| 0)
    })
}

impl Machine<'_> {
    fn string(&mut self, start: Pointer, lane: usize) -> Result<String> {
        let mut bytes = Vec::new();
        loop {
            self.spend(1)?;
            let position = self.access(start.advance(bytes.len() as i64), 1, lane, Access::Read)?;
            match self.memory.bytes[position] {
                0 => return Ok(String::from_utf8_lossy(&bytes).into_owned()),
                byte => bytes.push(byte),
            }
        }
    }

    fn format(&mut self, format: &str, arguments: &[Value], lane: usize) -> Result<String> {
        let mut text = String::new();
        for piece in pieces(format, arguments) {
            match piece {
                Piece::Text(plain) => text += plain,
                Piece::Argument(how, value) => text += &self.convert(&how, value, lane)?,
            }
        }
        Ok(escape_controls(&text))
    }

    fn convert(&mut self, conversion: &Conversion, argument: Value, lane: usize) -> Result<String> {
        let (words, scalar) = (self.get(argument, lane), self.scalar(argument));
        if !self.module.type_of(argument).is_pointer() {
            let parts: Vec<_> = words.iter().map(|&bits| conversion.number(bits, scalar)).collect();
            return Ok(parts.join(separator(self.module)));
        }
        let pointer = Pointer(words[0]);
        Ok(match conversion.letter {
            's' => conversion.string(&self.string(pointer, lane)?),
            _ => conversion.number(self.memory.address(pointer), scalar),
        })
    }
}

impl Conversion<'_> {
    fn sign(&self, is_negative: bool) -> &'static str {
        let asked = ["+", " "].into_iter().find(|flag| self.flags.contains(flag));
        if is_negative { "-" } else { asked.unwrap_or("") }
    }

    fn number(&self, bits: u64, scalar: Scalar) -> String {
        let text = match self.letter.to_ascii_lowercase() {
            'c' => return self.pad("", &char::from(bits as u8).to_string(), false),
            'f' | 'e' | 'g' | 'a' if scalar.is_float() => self.real(scalar.decode_float(bits)),
            'f' | 'e' | 'g' | 'a' => self.real(scalar.sign_extend(bits) as f64),
            letter => self.integer(letter, bits, self.length.unwrap_or(scalar)),
        };
        if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn integer(&self, letter: char, bits: u64, scalar: Scalar) -> String {
        let (bits, signed) = (bits & scalar.mask(), scalar.sign_extend(bits));
        let is_marked = self.flags.contains('#') && bits != 0;
        let (prefix, digits) = match letter {
            'd' | 'i' if scalar != Scalar::Bool => {
                (self.sign(signed < 0), signed.unsigned_abs().to_string())
            }
            'o' => ("", format!("{}{bits:o}", if is_marked { "0" } else { "" })),
            'x' | 'p' => (if is_marked || letter == 'p' { "0x" } else { "" }, format!("{bits:x}")),
            _ => ("", bits.to_string()),
        };
        let least = self.precision.unwrap_or(1);
        self.pad(
            prefix,
            &format!("{:0>least$}", digits.trim_start_matches(|_| bits == 0)),
            self.precision.is_none(),
        )
    }

    fn real(&self, x: f64) -> String {
        let (sign, magnitude) = (self.sign(x.is_sign_negative() && !x.is_nan()), x.abs());
        let places = self.precision.unwrap_or(6);
        let (mantissa, exponent) = match self.letter.to_ascii_lowercase() {
            _ if !x.is_finite() => {
                return self.pad(sign, if x.is_nan() { "nan" } else { "inf" }, false);
            }
            'a' => {
                return self.pad(
                    &format!("{sign}0x"),
                    &hexadecimal(magnitude, self.precision),
                    true,
                );
            }
            'f' => (format!("{magnitude:.places$}"), None),
            'e' => scientific(magnitude, places),
            _ => self.general(magnitude, places.max(1)),
        };
        let point = if self.flags.contains('#') && !mantissa.contains('.') { "." } else { "" };
        let exponent = exponent.map_or(String::new(), |exponent| format!("e{exponent:+03}"));
        self.pad(sign, &format!("{mantissa}{point}{exponent}"), true)
    }

    /// `%g`: whichever of the other two forms suits the exponent, without trailing zeros.
    fn general(&self, x: f64, digits: usize) -> (String, Option<i32>) {
        let (mantissa, exponent) = match scientific(x, digits - 1) {
            (_, Some(exponent)) if (-4..digits as i32).contains(&exponent) => {
                (format!("{x:.*}", (digits as i32 - 1 - exponent) as usize), None)
            }
            scientific => scientific,
        };
        if self.flags.contains('#') || !mantissa.contains('.') {
            return (mantissa, exponent);
        }
        (mantissa.trim_end_matches('0').trim_end_matches('.').into(), exponent)
    }
}

fn scientific(x: f64, places: usize) -> (String, Option<i32>) {
    let text = format!("{x:.places$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    (mantissa.into(), exponent.parse().ok())
}

fn hexadecimal(x: f64, places: Option<usize>) -> String {
    let (field, fraction) = (x.to_bits() >> 52, x.to_bits() & ((1 << 52) - 1));
    let exponent = if x == 0.0 { 0 } else { field.max(1) as i64 - 1023 };
    let places = places.unwrap_or(13 - fraction.trailing_zeros().min(52) as usize / 4);
    let kept = places.min(13);
    let exact = (fraction | u64::from(field != 0) << 52) as f64;
    let rounded = (exact / (1u64 << (52 - 4 * kept)) as f64).round_ties_even() as u64;
    let digits = format!("{rounded:0width$x}", width = kept + 1);
    let (whole, part) = digits.split_at(1);
    format!("{whole}{}{part:0<places$}p{exponent:+}", if places > 0 { "." } else { "" })
}
