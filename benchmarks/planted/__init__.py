"""How many one-line faults, planted in DGL and PyG, the default gate blocks."""
