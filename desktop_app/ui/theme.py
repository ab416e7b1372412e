"""The window's font, colours and style sheet, in light and dark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from desktop_app.plots.fonts import inter, load_fonts
from desktop_app.presentation.colours import DARK, LIGHT, Colours
from desktop_app.resources import resource

_current = LIGHT


def colours() -> Colours:
    return _current


def apply_theme(choice: str = "system") -> None:
    """`choice` is "system", "light" or "dark"."""
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    c = _current = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
    if app.font().family() != "Inter":
        load_fonts()
        app.setStyle("Fusion")
        app.setFont(inter())
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.surface), QColor(c.window))
    for roles, colour in (
        ((role.Base, role.Button, role.ToolTipBase), c.surface),
        ((role.AlternateBase,), c.window),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), c.text),
        ((role.PlaceholderText,), c.muted),
        ((role.Highlight, role.Link, role.Accent), c.accent),
        ((role.HighlightedText,), c.on_accent),
        ((role.Mid,), c.rule),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(c.disabled))
    app.setPalette(palette)
    sheet = resource("window.qss").read_text("utf-8").replace("@icons", resource("icons").as_posix())
    for name, colour in sorted(vars(c).items(), reverse=True):
        sheet = sheet.replace(f"@{name}", str(colour))
    app.setStyleSheet(sheet)
