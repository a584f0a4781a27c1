//! The mathematics against independent oracles, and against simulations whose truth is known.

#![allow(clippy::unwrap_used)]

mod bound;
mod boxes;
mod calibration;
mod clips;
mod fusion;
mod gate;
mod lift;
mod matching;
mod neighbours;
mod planning;
mod views;
mod watch;
