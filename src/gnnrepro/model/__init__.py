"""Data that both sides share: records, cells, outcomes and the results file. Runs on Python 3.7."""
