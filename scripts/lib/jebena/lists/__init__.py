"""The audio that a script is given, from a list or from its arguments."""
