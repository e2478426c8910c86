//! NumPy's files of one array.
//!
//! The crates for this format bring a Python parser that needs a C compiler, and a header is JSON
//! but for its punctuation.

use serde::Deserialize;

use super::element::ElementType;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's name for each type, without the byte order.
const CODES: [(&str, ElementType); 12] = [
    ("u1", ElementType::U8),
    ("i1", ElementType::I8),
    ("u2", ElementType::U16),
    ("i2", ElementType::I16),
    ("u4", ElementType::U32),
    ("i4", ElementType::I32),
    ("u8", ElementType::U64),
    ("i8", ElementType::I64),
    ("f2", ElementType::F16),
    ("f4", ElementType::F32),
    ("f8", ElementType::F64),
    ("b1", ElementType::U8),
];

pub struct Array {
    pub ty: ElementType,
    pub shape: Vec<u64>,
    /// Little-endian, with the last axis running fastest.
    pub bytes: Vec<u8>,
}

#[derive(Deserialize)]
struct Header {
    descr: String,
    fortran_order: bool,
    shape: Vec<u64>,
}

/// The header and the data.
fn split(file: &[u8]) -> Option<(Header, &[u8])> {
    let (text, data) = match *file.strip_prefix(MAGIC)? {
        [1, _, a, b, ref rest @ ..] | [2 | 3, _, a, b, 0, 0, ref rest @ ..] => {
            rest.split_at_checked(u16::from_le_bytes([a, b]).into())?
        }
        _ => return None,
    };
    let mut json = str::from_utf8(text).ok()?.to_lowercase();
    for (python, plain) in [("'", "\""), ("(", "["), (")", "]")] {
        json = json.replace(python, plain);
    }
    let json = spv2ir_passes::profile::plain_json(&json)?;
    Some((serde_json::from_str(&json).ok()?, data))
}

pub fn read(file: &[u8]) -> Result<Array, String> {
    let (Header { descr, fortran_order, shape }, data) =
        split(file).ok_or("it is no .npy file of plain numbers, or its header is damaged")?;
    let known = CODES.iter().find(|(name, _)| descr.get(1..) == Some(name));
    let &(_, ty) =
        known.ok_or(format!("its dtype {descr:?} is no integer or float of 1 to 8 bytes"))?;
    if fortran_order && shape.iter().filter(|&&n| n > 1).count() > 1 {
        return Err("it is in Fortran order; save `numpy.ascontiguousarray` of the array".into());
    }
    let needed = shape.iter().fold(ty.size() as u64, |bytes, &n| bytes.saturating_mul(n));
    if needed != data.len() as u64 {
        return Err(format!(
            "its shape {shape:?} takes {needed} bytes, but it holds {}",
            data.len()
        ));
    }
    let mut bytes = data.to_vec();
    if descr.starts_with('>') {
        bytes.chunks_mut(ty.size()).for_each(<[u8]>::reverse);
    }
    Ok(Array { ty, shape, bytes })
}

pub fn write(ty: ElementType, shape: &[u64], bytes: &[u8]) -> Result<Vec<u8>, String> {
    const BEFORE_HEADER: usize = MAGIC.len() + 4;
    let known = CODES.iter().find(|&&(_, other)| other == ty);
    let (code, _) = known.ok_or(format!("NumPy has no type like {ty}"))?;
    let shape = shape.iter().fold(String::new(), |text, n| format!("{text}{n},"));
    let header = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({shape})}}");
    let width = (BEFORE_HEADER + header.len() + 1).next_multiple_of(64) - BEFORE_HEADER - 1;
    let header = format!("{header:width$}\n");
    let length = u16::try_from(header.len()).map_err(|_| "the array has too many axes")?;
    Ok([MAGIC, &[1, 0], &length.to_le_bytes(), header.as_bytes(), bytes].concat())
}
