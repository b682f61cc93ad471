"""What train-recognizer.sh decides: sizes, the utterances of each stage, and when to give up."""
