"""The typed protocol and its checks."""
