//! Frames of videos.
