"""Finding, building and caching stacks."""
