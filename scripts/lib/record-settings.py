#!/usr/bin/env python3
"""For resume.sh; jebena/settings.py describes it."""

import sys

sys.dont_write_bytecode = True

from jebena import command, settings  # noqa: E402

command.run(settings.main)
