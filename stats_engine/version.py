"""The release number, stored beside every result."""

VERSION = "0.1.1"
