//! Leeway's mathematics and the types that cross the wire. The same code runs on the server and in the browser, so
//! it uses no files, network, clock, threads or hash order.

pub mod bbox;
pub mod detection;
pub mod gate;
pub mod scene;
