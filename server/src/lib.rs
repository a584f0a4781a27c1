//! The models, the command line and the HTTP server behind the `leeway` binary. This library is not a stable API.

pub mod cli;
mod errors;
pub mod flags;
pub mod http;
pub mod site;
