"""`gate --script`: whether a user's own script still computes the same. docs/own-script.md describes it."""
