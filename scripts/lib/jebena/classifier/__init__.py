"""Whether a classifier has learnt anything."""
