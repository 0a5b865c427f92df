"""Installs the kit into a repository and keeps it up to date."""
