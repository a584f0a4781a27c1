"""How each front opens: the labels, the two models and their figures. docs/kinds.md has the commands."""
