#!/usr/bin/env python3
"""Runs a command, or an array of them, on Slurm, and waits. It is called like Kaldi's slurm.pl.

Usage: run-slurm.py [options] [JOB=1:N] LOG WORD...

Example:
  run-slurm.py --mem 4G JOB=1:4 log/dim.JOB.log feat-to-dim scp:feats.JOB.scp -

Bash runs the words, with the job's number in place of JOB, and LOG gets all that they print. The
nodes must share the current folder and that of LOG.

Options:
  --max-jobs-run N  Jobs at once; by default all
  --tasks N         Start each job as so many tasks of MPI, on any nodes
  --num-threads N   Cores of a job, or of a task
  --gpu N           GPUs of a job, or of a task
  --mem SIZE        Memory for each core, such as 4G
  --time LIMIT      Such as 2:00:00
  --retries N       Further attempts at a job that fails or is lost; 2 by default
  --config FILE     Turns options into those of sbatch; by default conf/slurm.conf, if it exists
Options with one dash, such as -p PARTITION, go to sbatch as they are.
"""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent / "lib"))

from jebena import launcher, slurm_jobs

launcher.run(__doc__, slurm_jobs.run_jobs)
