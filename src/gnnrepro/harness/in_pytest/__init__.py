"""What runs in pytest's process: it collects tests, sends them to the worker, and records their outcomes."""
