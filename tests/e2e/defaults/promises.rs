//! What a profile may and may not promise.
