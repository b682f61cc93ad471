"""These tests need the packages of requirements.txt; tools/test-exchange runs them."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from programs.conftest import shell  # noqa: F401
