"""What the Python executables in scripts/ are made of: Python 3.9 and its standard library."""
