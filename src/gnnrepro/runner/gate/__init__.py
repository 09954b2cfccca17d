"""The upgrade gate: two runs in, a verdict out."""
