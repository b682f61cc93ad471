"""The training report: a page to look at, and the same figures as JSON lines."""
