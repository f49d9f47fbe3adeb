"""Whole-word queries over many companies' files. docs/evidence.md says what one hit is."""

from kit.analysis.screening.screener import screen_files as screen_files
