//! The bindings run on an application's threads, which may flush denormals, round another way or trap
//! on a division by zero. Rust code needs the default modes, and folds constants wrongly without them.
#![allow(unsafe_code)]

/// Gives the thread the default modes for as long as it lives.
pub struct DefaultFloatModes {
    /// The caller's, if they are others.
    saved: Option<register::Bits>,
}

impl DefaultFloatModes {
    /// Sets the default modes.
    pub fn enter() -> Self {
        let saved = Some(register::read()).filter(|it| it & register::MODES != register::DEFAULT);
        if saved.is_some() {
            register::write(register::DEFAULT);
        }
        Self { saved }
    }
}

impl Drop for DefaultFloatModes {
    fn drop(&mut self) {
        if let Some(saved) = self.saved {
            register::write(saved);
        }
    }
}

// A write is not marked `nomem`, so the work, which starts and ends in memory, cannot move past it.

#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"))]
mod register {
    use std::arch::asm;

    pub type Bits = u32;
    /// The low bits of MXCSR only record exceptions.
    pub const MODES: Bits = 0xffc0;
    pub const DEFAULT: Bits = 0x1f80;

    pub fn read() -> Bits {
        let mut bits = 0;
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Bits = u64;
    pub const MODES: Bits = Bits::MAX;
    pub const DEFAULT: Bits = 0;

    pub fn read() -> Bits {
        let bits;
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

/// On any other CPU, the caller must have the default modes.
#[cfg(not(any(
    all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"),
    target_arch = "aarch64"
)))]
mod register {
    pub type Bits = u32;
    pub const MODES: Bits = Bits::MAX;
    pub const DEFAULT: Bits = 0;

    pub fn read() -> Bits {
        DEFAULT
    }

    pub fn write(_: Bits) {}
}
