"""Files that the gate runs in a stack, each by itself."""
