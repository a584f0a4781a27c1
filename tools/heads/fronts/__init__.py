"""The scorer of fronts' edges: its labels, its fit and its figures. See docs/fronts.md."""
