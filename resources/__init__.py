"""Fonts, icons, translations, report templates and examples, installed as `lacre_resources`."""
