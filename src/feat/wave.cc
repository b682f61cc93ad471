// Replaced by the feature library.
