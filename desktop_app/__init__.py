"""The desktop app: window, command line, project file and report."""
