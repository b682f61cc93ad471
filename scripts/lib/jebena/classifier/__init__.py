"""A classifier's labels, targets and decisions."""
