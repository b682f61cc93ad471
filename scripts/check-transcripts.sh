#!/usr/bin/env bash
# lib/jebena/recognizer/check_transcripts.py has the options and the order of the stages; those are in steps/.
exec "${JEBENA_PYTHON:-python3}" -S -X utf8 "$(dirname "$(realpath "$0")")/lib/main.py" \
  recognizer.check_transcripts "$0" "$@"
