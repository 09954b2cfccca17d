"""Answers from the records alone, with nothing built or run: `explain` and `known`."""
