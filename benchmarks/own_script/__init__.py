"""What docs/figures.md states of `gate --script`. `python -m benchmarks.own_script --help` lists the measurements."""
