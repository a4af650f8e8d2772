"""Seeded fuzzers for all that reads what tailtower does not write. See docs/fuzzing.md."""
