#!/usr/bin/env python3
"""Runs a command, or an array of them, on this machine. It is called like Kaldi's run.pl.

Usage: run-local.py [options] [JOB=1:N] LOG WORD...

Example:
  run-local.py JOB=1:4 log/dim.JOB.log feat-to-dim scp:feats.JOB.scp -

Bash runs the words, with the job's number in place of JOB, and LOG gets all that they print.

Options:
  --max-jobs-run N  Jobs at once; by default as many as the cores, or the GPUs, can hold
  --num-threads N   Cores that a job needs
  --gpu N           GPUs that a job needs
  --retries N       Further attempts at a job that fails; 2 by default
  --kill-wait N     Seconds that a cancelled job has to end by itself; 2 by default
  --pick WHICH      all; failed, to skip jobs that ended well; incomplete, to skip all that ended
Other options, such as --mem, are for schedulers and are ignored.
"""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent / "lib"))

from jebena import launcher, local_jobs

launcher.run(__doc__, local_jobs.run_jobs)
