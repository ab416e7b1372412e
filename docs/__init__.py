"""The manual, installed as `lacre_manual` so that the Help menu can open it offline."""
