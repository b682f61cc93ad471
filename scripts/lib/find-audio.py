#!/usr/bin/env python3
"""For audio-arguments.sh; jebena/audio_folder.py describes it."""

import sys

sys.dont_write_bytecode = True

from jebena import audio_folder, command

command.run(audio_folder.main)
