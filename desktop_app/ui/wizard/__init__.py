"""The Protocol pane: the wizard's pages."""
