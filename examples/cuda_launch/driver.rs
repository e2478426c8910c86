//! The few calls of the CUDA driver that a launch needs. It is loaded at run time, so building
//! needs no CUDA.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use libloading::Library;

use crate::Result;

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// `CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES`.
const MAX_DYNAMIC_SHARED: i32 = 8;

/// A context, a module, a function or a stream.
pub type Handle = *mut c_void;

/// The driver, with the first GPU's context current. Its memory is freed when the process ends.
pub struct Cuda(Library);

/// Calls a function of the driver. Each argument comes with its type in `cuda.h`.
macro_rules! call {
    ($cuda:expr, $name:ident($($argument:expr => $ty:ty),*)) => {{
        let name = stringify!($name);
        // SAFETY: the types are those of the declaration, and each pointer outlives the call.
        let status = unsafe {
            $cuda.0.get::<unsafe extern "system" fn($($ty),*) -> i32>(name.as_bytes())?($($argument),*)
        };
        if status != 0 {
            return Err(format!("{name} gave the CUDA error {status}").into());
        }
    }};
}

impl Cuda {
    pub fn open() -> Result<Self> {
        // SAFETY: loading the driver runs only its own initializers.
        let library = unsafe { Library::new(LIBRARY) };
        let cuda = Self(library.map_err(|error| format!("cannot load NVIDIA's driver: {error}"))?);
        let (mut device, mut context) = (0, null_mut());
        call!(cuda, cuInit(0 => u32));
        call!(cuda, cuDeviceGet(&mut device => *mut i32, 0 => i32));
        call!(cuda, cuDevicePrimaryCtxRetain(&mut context => *mut Handle, device => i32));
        call!(cuda, cuCtxSetCurrent(context => Handle));
        Ok(cuda)
    }

    /// Has the driver compile PTX, and finds a kernel in it.
    pub fn function(&self, ptx: &CStr, symbol: &CStr) -> Result<Handle> {
        let (mut module, mut function) = (null_mut(), null_mut());
        call!(self, cuModuleLoadData(&mut module => *mut Handle, ptx.as_ptr() => *const c_char));
        call!(self, cuModuleGetFunction(
            &mut function => *mut Handle, module => Handle, symbol.as_ptr() => *const c_char
        ));
        Ok(function)
    }

    pub fn allocate(&self, size: usize) -> Result<u64> {
        let mut address = 0;
        call!(self, cuMemAlloc_v2(&mut address => *mut u64, size => usize));
        Ok(address)
    }

    pub fn upload(&self, address: u64, bytes: &[u8]) -> Result {
        call!(self, cuMemcpyHtoD_v2(address => u64, bytes.as_ptr() => *const u8, bytes.len() => usize));
        Ok(())
    }

    pub fn download(&self, address: u64, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        call!(self, cuMemcpyDtoH_v2(bytes.as_mut_ptr() => *mut u8, address => u64, size => usize));
        Ok(bytes)
    }

    /// Runs a kernel to its end. `arguments` must be those that it declares.
    pub fn launch(
        &self,
        function: Handle,
        groups: [u32; 3],
        local: [u32; 3],
        shared_bytes: u32,
        arguments: &[Vec<u8>],
    ) -> Result {
        // Without this, a launch gets at most 48 KiB, its static variables included.
        call!(self, cuFuncSetAttribute(
            function => Handle, MAX_DYNAMIC_SHARED => i32, shared_bytes.try_into()? => i32
        ));
        let pointers: Vec<_> = arguments.iter().map(|bytes| bytes.as_ptr()).collect();
        call!(self, cuLaunchKernel(
            function => Handle,
            groups[0] => u32, groups[1] => u32, groups[2] => u32,
            local[0] => u32, local[1] => u32, local[2] => u32,
            shared_bytes => u32, null_mut() => Handle,
            pointers.as_ptr() => *const *const u8, null_mut() => *mut Handle
        ));
        call!(self, cuCtxSynchronize());
        Ok(())
    }
}
