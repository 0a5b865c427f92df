"""The guard's first layer: refuse a write before it runs. The second is journal/watch.py.

paths says what is guarded, and locks records the locked tests. calls judges a call, as a Finding,
and writes adds the verdict on each path. refusals logs the calls that were stopped, and
settings keeps the hooks switched on.
"""
