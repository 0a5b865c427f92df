"""The guard: refuse a write before it runs (before), and notice one that got through (watch).

paths says what is guarded and locks records the locked tests. For the watch, snapshot and copies
hold how the files stood, changes and history work out who changed them, and restore undoes it.
"""
