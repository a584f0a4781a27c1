"""Measures `leeway scene` on plain photos against the depth that was recorded with them."""
