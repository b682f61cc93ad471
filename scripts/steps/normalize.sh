#!/usr/bin/env bash
# Copies a table of text by the rule of the folder model/. A model without one was trained on its
# transcripts as they were written.
#
# Usage: normalize.sh [option of normalize-text...] <TABLE
set -euo pipefail

[[ -e model/text.conf ]] || exec cat
normalize-text --rule-file=model/text.conf --words=model/lang/words.txt "$@" ark:- ark,t:-
