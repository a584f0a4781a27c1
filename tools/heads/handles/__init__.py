"""The network that looks again at each handle, on a crop of the full-resolution picture."""
