"""Fine-tuning: a further training of a finished model, on the user's own audio."""
