"""Telling voices apart, by x-vectors (Snyder et al., ICASSP 2018)."""
