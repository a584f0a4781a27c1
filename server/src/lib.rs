//! The models, the command line and the HTTP server behind the `leeway` binary. This library is not a stable API.

pub mod cli;
pub mod http;
pub mod site;
