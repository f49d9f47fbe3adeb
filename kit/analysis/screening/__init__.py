"""Whole-word queries over many companies' files. docs/evidence.md says what one hit is."""
