"""Trains the heads that `leeway scene` runs on DINOv2's frozen features."""
