"""Each plot, written once for the screen and the PDF."""
