"""Brings the translation catalogues in line with the source. New messages get an empty translation, to be filled in.

python packaging/update_translations.py
"""

import io
from pathlib import Path

from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_dir

ROOT = Path(__file__).parent.parent
LOCALES = {"es": "es", "pt": "pt_BR"}


def source_messages() -> list[str | tuple[str, ...]]:
    """Every message in the source, in the order of the files; a plural is a pair."""
    return list(dict.fromkeys(message for _file, _line, message, *_rest in extract_from_dir(ROOT / "desktop_app")))


def update(language: str) -> None:
    path = ROOT / "resources" / "translations" / f"{language}.po"
    with path.open("rb") as source:
        old = pofile.read_po(source)
    header = "# Lacre's messages. The translations are model-written."
    new = Catalog(LOCALES[language], header_comment=header, project="Lacre", fuzzy=False)
    for message in source_messages():
        known = old.get(message if isinstance(message, str) else message[0])
        new.add(message, known.string if known else None)
    body = io.BytesIO()
    pofile.write_po(body, new, width=0, no_location=True, omit_header=True)
    fields = [
        f"Language: {LOCALES[language]}",
        f"Plural-Forms: {new.plural_forms}",
        "Content-Type: text/plain; charset=utf-8",
    ]
    head = "\n".join([header, 'msgid ""', 'msgstr ""', *(f'"{field}\\n"' for field in fields), "", ""])
    path.write_bytes(head.encode() + body.getvalue().rstrip() + b"\n")


if __name__ == "__main__":
    for language in LOCALES:
        update(language)
