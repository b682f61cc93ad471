"""The files of a training list: which are usable, and which are held out."""
