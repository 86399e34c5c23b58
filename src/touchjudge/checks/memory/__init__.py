"""Recall from the vault, receipts and distillation."""
