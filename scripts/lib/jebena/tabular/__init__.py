"""Tables of audio files, as editors and spreadsheets save them: lists and manifests."""
