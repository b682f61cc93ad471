"""Data directories, in the form that Kaldi gave them."""
