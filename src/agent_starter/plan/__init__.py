"""Work out everything that a command would do to a target, before anything is written."""
