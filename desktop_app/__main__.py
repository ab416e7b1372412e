"""`python -m desktop_app` is the `lacre` command, and so is the bundle's program."""

import sys

from desktop_app.cli import main

if getattr(sys, "frozen", False):
    from multiprocessing import freeze_support

    freeze_support()
sys.exit(main())
