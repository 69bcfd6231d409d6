"""Finds an outlet's sections and drafts its site, for one home page or for a spreadsheet of them."""
