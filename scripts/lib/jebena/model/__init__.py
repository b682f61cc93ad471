"""Model folders, and the work folders in which scripts make and use them."""
