"""Where the build reads and writes."""

import runpy
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK = ROOT / "build" / "bundle"
DIST = ROOT / "dist"

VERSION: str = runpy.run_path(str(ROOT / "stats_engine" / "version.py"))["VERSION"]
BUNDLE = DIST / ("Lacre.app" if sys.platform == "darwin" else "lacre")
PROGRAM = BUNDLE / {"darwin": "Contents/MacOS/lacre", "win32": "lacre.exe"}.get(sys.platform, "lacre")
ICON = WORK / {"darwin": "lacre.icns", "win32": "lacre.ico"}.get(sys.platform, "lacre.png")
