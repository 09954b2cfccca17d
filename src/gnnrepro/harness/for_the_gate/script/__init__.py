"""`gate --script`, inside a stack: runs a user's script, and records or replays the calls of its models."""
