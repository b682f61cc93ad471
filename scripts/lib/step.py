#!/usr/bin/env python3
"""Runs a step of the shell scripts: step.py PACKAGE WORD... calls jebena.PACKAGE.command_line."""

import importlib
import sys

sys.dont_write_bytecode = True

from jebena import command

command.run(importlib.import_module(f"jebena.{sys.argv.pop(1)}.command_line").main)
