#!/usr/bin/env python3
"""For corpus.sh; jebena/corpus/command_line.py describes it."""

import sys

sys.dont_write_bytecode = True

from jebena import command
from jebena.corpus import command_line

command.run(command_line.main)
