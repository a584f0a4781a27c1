//! The module `leeway._native`. It takes paths, JSON text and contiguous arrays; `package/leeway` turns what users have into
//! those, and is the public interface. Long work runs without the GIL.

mod calibration;
mod error;
mod gate;
mod options;
mod planning;
mod profile;
mod threads;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::calibration::{calibrate, evaluate, filter, save_report};
    #[pymodule_export]
    use crate::gate::Gate;
    #[pymodule_export]
    use crate::planning::{fuse, plan};
    #[pymodule_export]
    use crate::profile::{Profile, read_text};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
