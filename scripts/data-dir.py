#!/usr/bin/env python3
"""Makes, checks and rearranges data directories: wav.scp, text, utt2spk and their like."""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent / "lib"))

from jebena import command
from jebena.data import command_line

command.run(lambda: command_line.main(__doc__))
