"""The PDF and the other exports."""
