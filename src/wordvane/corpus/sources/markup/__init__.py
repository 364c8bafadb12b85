"""Readers that take the text out of files in which it is marked up.

Each is a generator over `(source, options, report)`. It yields text as `decode` does. One whose
documents have metadata of their own yields that as a dict, before each document's text.
"""
