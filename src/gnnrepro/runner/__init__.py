"""Everything outside a stack. It never imports torch or the harness, and meets the harness in the results file."""
