//! Labels and results as users have them.
