"""A user's project, read and never run."""
