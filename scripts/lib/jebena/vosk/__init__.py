"""The folders of Vosk models. The programs vosk-* know their files."""
