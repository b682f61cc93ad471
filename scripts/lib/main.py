"""Starts a module of the package as a script: main.py MODULE SCRIPT WORD..."""

import importlib
import sys

sys.dont_write_bytecode = True
_, module, *sys.argv = sys.argv  # Messages are in the name of SCRIPT.

from jebena import command

command.unwind_on_signals()
command.run(importlib.import_module(f"jebena.{module}").main)
