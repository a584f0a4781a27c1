//! What a default must not leak or lose.
