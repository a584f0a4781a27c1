//! The command line and the HTTP server behind the `leeway` binary. Both are skins: they parse options, call
//! `leeway-engine` and word its answers. This library is not a stable API.
//!
//! - [`cli::main`] runs a command.
//! - [`http::serve`] answers the API's routes and sends the page.
//! - [`flags`] are the options that commands and routes share.
//! - [`site`] is the demo's files, for the server and for `leeway export`.

pub mod cli;
mod errors;
pub mod flags;
pub mod http;
pub mod site;
