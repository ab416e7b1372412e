"""The colours of the window, the plots and the report. Series use Okabe and Ito's colour-blind-safe set."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    sidebar: str
    text: str
    muted: str
    disabled: str
    rule: str
    accent: str
    on_accent: str
    tint: str
    good: str
    good_fill: str
    warning: str
    warning_fill: str
    error: str
    error_fill: str
    info: str
    info_fill: str
    series: tuple[str, ...]


LIGHT = Colours(
    window="#f6f5f2",
    surface="#ffffff",
    sidebar="#ecebe6",
    text="#1f2226",
    muted="#5d636b",
    disabled="#9a9ea4",
    rule="#d8d6d0",
    accent="#9c2630",
    on_accent="#ffffff",
    tint="#f6e7e7",
    good="#17603f",
    good_fill="#e3f2e9",
    warning="#7a4d00",
    warning_fill="#fcf0d6",
    error="#a3201c",
    error_fill="#fbe5e2",
    info="#174f7c",
    info_fill="#e4eef7",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b07900", "#3a9ad1"),
)
DARK = Colours(
    window="#1d1f23",
    surface="#272a2f",
    sidebar="#17191c",
    text="#e9e8e4",
    muted="#a7abb2",
    disabled="#6c7077",
    rule="#41454c",
    accent="#e5848a",
    on_accent="#1d1416",
    tint="#3d2a2d",
    good="#86d6ab",
    good_fill="#1d3529",
    warning="#f0c572",
    warning_fill="#3c3118",
    error="#f4a09a",
    error_fill="#422321",
    info="#96c5ee",
    info_fill="#1d3040",
    series=("#56b4e9", "#f0944d", "#3cc79e", "#e09cc2", "#e6c229", "#a9d3f0"),
)
