"""The bundled font, so that every computer draws the same text."""

from PySide6.QtGui import QFontDatabase

from desktop_app.resources import resource


def load_fonts() -> None:
    for path in resource("fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(path))
