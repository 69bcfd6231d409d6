"""Checks a response before it is extracted: is it whole, is it the page, and does it go on?"""
