"""All that the kit knows about test runners. Nothing outside this package names one.

To add a runner, write a module with a subclass of `protocol.Runner`, and list it in `registry`.

python, javascript    what the runners of one language share
fallback              any other command
junit, tap            report formats
failures              a failure in a few lines
traces                how a test failed, from its error and the frame that raised it
preload/              scripts that set a runner's options from inside its own process

Hooks load every runner to read its patterns, so a runner imports anything slow late.
"""
