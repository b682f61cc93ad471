#!/usr/bin/env python3
"""For diagnostics.sh; jebena/report/command_line.py describes it."""

import sys

sys.dont_write_bytecode = True

from jebena import command
from jebena.report import command_line

command.run(command_line.main)
