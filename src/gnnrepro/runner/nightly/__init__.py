"""The nightly matrix: merging its runs, saying what changed, and keeping one issue up to date."""
