"""Packs Leeway for a GPU machine with no network, and checks it there. docs/gpu.md describes both."""
