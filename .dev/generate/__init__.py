"""Writes docs/schema.json, and from that the clients' types and methods and the manual's tables.

`./dev generate` runs it. Each target is a module whose `files(schema)` gives paths and contents.
"""
