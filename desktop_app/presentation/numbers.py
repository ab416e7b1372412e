"""Numbers and lists as the current language writes them."""

from collections.abc import Sequence

from babel.lists import format_list
from babel.numbers import format_decimal

from desktop_app.presentation.language import LOCALES, _, current_language


def locale() -> str:
    return LOCALES[current_language()]


def count(number: int) -> str:
    return format_decimal(number, locale=locale())


def plain(number: float) -> str:
    """A number that the analyst typed, or that has no interval to set its precision."""
    return format_decimal(float(f"{number:.10g}"), locale=locale(), decimal_quantization=False).replace("-", "−")


def listing(items: Sequence[str], most: int = 8) -> str:
    shown = list(items)
    if len(shown) > most + 1:
        shown[most:] = [_("{count} more").format(count=count(len(shown) - most))]
    return format_list(shown, locale=locale())
