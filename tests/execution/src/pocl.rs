//! A second opinion on OpenCL C: PoCL, through the system's OpenCL loader.
//!
//! The calls are sound because each has the signature that `cl.h` gives it, every pointer outlives its call, and
//! reads block. Nothing is released: a test's process is short.

use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::{LazyLock, Mutex};

use libloading::Library;

use crate::{Argument, Launch};

type Handle = *mut c_void;

const HOW_TO_INSTALL: &str = "Debian has it as `pocl-opencl-icd` and `ocl-icd-libopencl1`";
const PLATFORM_NAME: u32 = 0x0902;
const ANY_DEVICE: u64 = 0xFFFF_FFFF;
const COPY_HOST_MEMORY: u64 = 1 << 5;
const BUILD_LOG: u32 = 0x1183;

static LOADER: LazyLock<Library> = LazyLock::new(|| {
    unsafe { Library::new("libOpenCL.so.1") }
        .unwrap_or_else(|error| panic!("cannot load PoCL: {error}; {HOW_TO_INSTALL}"))
});

/// Its start-up and its compiler are not safe to enter from several threads.
static TURN: Mutex<()> = Mutex::new(());

/// Calls a function of OpenCL's, each argument with its type.
macro_rules! call {
    ($name:ident($($value:expr => $ty:ty),*) -> $result:ty) => {
        unsafe {
            let function = LOADER.get::<unsafe extern "C" fn($($ty),*) -> $result>(stringify!($name).as_bytes());
            function.expect(stringify!($name))($($value),*)
        }
    };
}

/// A program as PoCL compiles it.
pub struct Reference {
    context: Handle,
    queue: Handle,
    program: Handle,
}

fn text_of(fill: impl FnOnce(usize, *mut u8) -> i32) -> String {
    let mut bytes = vec![0u8; 1 << 16];
    fill(bytes.len(), bytes.as_mut_ptr());
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned()
}

fn device() -> Handle {
    let (mut platforms, mut count, mut device) = ([null_mut(); 16], 0, null_mut());
    call!(clGetPlatformIDs(16 => u32, platforms.as_mut_ptr() => *mut Handle, &mut count => *mut u32) -> i32);
    let name = |platform: Handle| {
        text_of(
            |size, text| call!(clGetPlatformInfo(platform => Handle, PLATFORM_NAME => u32, size => usize, text => *mut u8, null_mut() => Handle) -> i32),
        )
    };
    let found = platforms.into_iter().take(count as usize).find(|&platform| name(platform).contains("Portable"));
    let platform = found.unwrap_or_else(|| panic!("the OpenCL loader does not know of PoCL; {HOW_TO_INSTALL}"));
    call!(clGetDeviceIDs(platform => Handle, ANY_DEVICE => u64, 1 => u32, &mut device => *mut Handle, null_mut() => Handle) -> i32);
    device
}

impl Reference {
    pub fn new(source: &str, options: &str) -> Reference {
        let _turn = TURN.lock();
        let (device, none) = (device(), null_mut());
        let [text, options] = [source, options].map(|text| CString::new(text).expect("text holds no zero"));
        let context = call!(clCreateContext(none => Handle, 1 => u32, &device => *const Handle, none => Handle, none => Handle, none => Handle) -> Handle);
        let queue =
            call!(clCreateCommandQueue(context => Handle, device => Handle, 0 => u64, none => Handle) -> Handle);
        let program = call!(clCreateProgramWithSource(context => Handle, 1 => u32, &text.as_ptr() => *const *const c_char, none => Handle, none => Handle) -> Handle);
        if call!(clBuildProgram(program => Handle, 0 => u32, none => Handle, options.as_ptr() => *const c_char, none => Handle, none => Handle) -> i32)
            != 0
        {
            let log = text_of(
                |size, text| call!(clGetProgramBuildInfo(program => Handle, device => Handle, BUILD_LOG => u32, size => usize, text => *mut u8, none => Handle) -> i32),
            );
            panic!("{source}\nPoCL says: {log}");
        }
        Reference { context, queue, program }
    }

    /// As [`Launch::run`], for a kernel that takes no images or samplers.
    pub fn run(&self, launch: &Launch) -> Vec<Vec<u8>> {
        let _turn = TURN.lock();
        let (name, none) = (CString::new(launch.kernel.as_str()).expect("a name holds no zero"), null_mut());
        let kernel =
            call!(clCreateKernel(self.program => Handle, name.as_ptr() => *const c_char, none => Handle) -> Handle);
        let mut buffers = vec![(none, 0); launch.arguments.len()];
        for ((argument, buffer), index) in launch.arguments.iter().zip(&mut buffers).zip(0..) {
            let (size, value): (usize, *const u8) = match argument {
                Argument::Buffer(bytes) => {
                    let made = call!(clCreateBuffer(self.context => Handle, COPY_HOST_MEMORY => u64, bytes.len() => usize, bytes.as_ptr() => *const u8, none => Handle) -> Handle);
                    *buffer = (made, bytes.len());
                    (size_of::<Handle>(), (&raw const buffer.0).cast())
                }
                Argument::Data(bytes) => (bytes.len(), bytes.as_ptr()),
                Argument::Local(bytes) => (*bytes as usize, null()),
                Argument::Image(_) | Argument::Sampler(_) => panic!("PoCL is not given images here"),
            };
            assert_eq!(
                call!(clSetKernelArg(kernel => Handle, index => u32, size => usize, value => *const u8) -> i32),
                0
            );
        }
        let sizes = |given: &[u32], rest| [0, 1, 2].map(|axis| given.get(axis).map_or(rest, |&size| size as usize));
        let [offset, global, local] =
            [sizes(&launch.offset, 0), sizes(&launch.global_size, 1), sizes(&launch.local_size, 1)];
        let status = call!(clEnqueueNDRangeKernel(
            self.queue => Handle, kernel => Handle, launch.global_size.len() as u32 => u32, offset.as_ptr() => *const usize,
            global.as_ptr() => *const usize, local.as_ptr() => *const usize, 0 => u32, none => Handle, none => Handle
        ) -> i32);
        assert_eq!(status, 0, "PoCL cannot run `{}`", launch.kernel);
        let read = |(buffer, size): (Handle, usize)| {
            let mut bytes = vec![0u8; size];
            if size > 0 {
                let status = call!(clEnqueueReadBuffer(
                    self.queue => Handle, buffer => Handle, 1 => u32, 0 => usize, size => usize, bytes.as_mut_ptr() => *mut u8,
                    0 => u32, none => Handle, none => Handle
                ) -> i32);
                assert_eq!(status, 0);
            }
            bytes
        };
        buffers.into_iter().map(read).collect()
    }
}
