"""The frame of every script: options, programs and jobs, and what it takes to resume."""
