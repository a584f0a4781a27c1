//! Asks NVIDIA's driver what it has, before any library that would panic without one.

#![expect(unsafe_code, reason = "it calls the driver's C interface")]

use std::ffi::{CStr, c_int, c_uint};

use anyhow::{Result, bail};
use libloading::Library;

use crate::model::ModelError;

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
/// `CUDA_ERROR_STUB_LIBRARY` and `CUDA_ERROR_NO_DEVICE`.
const NO_GPU: [c_int; 2] = [34, 100];
/// `CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR` and `_MINOR`.
const CAPABILITY: [c_int; 2] = [75, 76];

/// The first GPU that `CUDA_VISIBLE_DEVICES` leaves.
pub struct Gpu {
    pub name: String,
    /// Its compute capability, major and minor.
    pub capability: [c_int; 2],
    /// The newest CUDA that its driver runs, major and minor.
    pub cuda: [c_int; 2],
}

fn succeeded(status: c_int) -> Result<()> {
    match status {
        0 => Ok(()),
        _ if NO_GPU.contains(&status) => bail!(ModelError::NoGpu),
        _ => bail!(ModelError::DriverFailed { status }),
    }
}

pub fn gpu() -> Result<Gpu> {
    let mut version = 0;
    let mut device = 0;
    let mut name = [0_u8; 256];
    let mut capability = [0; 2];
    // SAFETY: the signatures are those of `cuda.h`, each pointer is to as much as its call writes, and the library is
    // never unloaded.
    unsafe {
        let driver = Box::leak(Box::new(Library::new(LIBRARY).map_err(|_| ModelError::NoGpu)?));
        succeeded(driver.get::<unsafe extern "C" fn(c_uint) -> c_int>("cuInit")?(0))?;
        succeeded(driver.get::<unsafe extern "C" fn(*mut c_int) -> c_int>("cuDriverGetVersion")?(&mut version))?;
        succeeded(driver.get::<unsafe extern "C" fn(*mut c_int, c_int) -> c_int>("cuDeviceGet")?(&mut device, 0))?;
        let get_name = driver.get::<unsafe extern "C" fn(*mut u8, c_int, c_int) -> c_int>("cuDeviceGetName")?;
        succeeded(get_name(name.as_mut_ptr(), name.len() as c_int, device))?;
        let get = driver.get::<unsafe extern "C" fn(*mut c_int, c_int, c_int) -> c_int>("cuDeviceGetAttribute")?;
        for (value, attribute) in capability.iter_mut().zip(CAPABILITY) {
            succeeded(get(value, attribute, device))?;
        }
    }
    let name = CStr::from_bytes_until_nul(&name)?.to_string_lossy().into_owned();
    Ok(Gpu { name, capability, cuda: [version / 1000, version % 1000 / 10] })
}
