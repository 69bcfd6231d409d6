"""Decides which links are due: adds new ones to the ledger, and makes known ones due again."""
