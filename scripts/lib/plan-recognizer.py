#!/usr/bin/env python3
"""For train-recognizer.sh; jebena/recognizer/command_line.py describes it."""

import sys

sys.dont_write_bytecode = True

from jebena import command
from jebena.recognizer import command_line

command.run(command_line.main)
