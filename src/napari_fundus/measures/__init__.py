"""Each measure once: its name, unit, definition and function. docs/measures.md lists them."""
