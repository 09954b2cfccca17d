"""From a test's source to a script that stands alone. Nothing that is read here is imported or run."""
