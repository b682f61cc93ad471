#!/usr/bin/env python3
"""For classifier-check.sh; jebena/classifier/command_line.py describes it."""

import sys

sys.dont_write_bytecode = True

from jebena import command
from jebena.classifier import command_line

command.run(command_line.main)
