//! End to end: the real binary, the real models and a real browser.

#![allow(clippy::unwrap_used)]

mod api;
mod browser;
mod detect;
mod fitting;
mod oracles;
mod referee;
mod robot;
mod support;
mod webdriver;
mod weights;
