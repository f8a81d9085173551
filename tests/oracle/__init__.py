"""A second opinion on the check's verdicts, from Spin. docs/testing.md describes it."""
