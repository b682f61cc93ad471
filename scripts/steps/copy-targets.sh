#!/usr/bin/env bash
# Stores a table of targets as FOLDER/targets.ark, with an index, so that jobs can read their parts.
#
# Usage: copy-targets.sh copy-post|copy-graphs TARGETS FOLDER
set -euo pipefail

copy=$1 targets=$2 folder=$3
"$copy" "$targets" ark:- | (cd -- "$folder" && "$copy" ark:- ark,scp:targets.ark,targets.scp)
