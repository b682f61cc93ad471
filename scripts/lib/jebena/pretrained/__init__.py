"""Pretrained encoders: importing them, and training on them."""
