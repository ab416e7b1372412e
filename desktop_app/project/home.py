"""Where this user's settings, register and new projects are kept."""

import getpass
import os
from pathlib import Path

import platformdirs


def home() -> Path:
    return Path(os.environ.get("LACRE_HOME") or platformdirs.user_data_dir("Lacre", appauthor=False))


def projects_folder() -> Path:
    return home() / "projects" if os.environ.get("LACRE_HOME") else platformdirs.user_documents_path() / "Lacre"


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # An account with no name, as in some containers.
        return "?"
