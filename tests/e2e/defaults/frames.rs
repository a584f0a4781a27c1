//! Frames and scenes that can't be right.
