#!/usr/bin/env bash
# lib/jebena/pretrained/import_model.py has the options and the order of the stages.
exec "${JEBENA_PYTHON:-python3}" -S -X utf8 "$(dirname "$(realpath "$0")")/lib/main.py" \
  pretrained.import_model "$0" "$@"
