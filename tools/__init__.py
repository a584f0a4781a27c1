"""Programs that judge and measure Leeway. None shares code with it."""
