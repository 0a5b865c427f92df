#!/bin/sh
# Stands in for node, so that the preload survives a script that sets NODE_OPTIONS itself.
folder=${0%/bin/node}
case ${NODE_OPTIONS-} in
  *"$folder/node.cjs"*) ;;
  *) export NODE_OPTIONS="${NODE_OPTIONS-} --require \"$folder/node.cjs\"" ;;
esac

set -f
IFS=:
for candidate in $PATH; do
  if [ "$candidate" != "$folder/bin" ] && [ -x "$candidate/node" ]; then
    # A version manager's own stand-in looks for node again, and must not find this one.
    case $candidate in
      */shims) PATH=${PATH%%"$folder/bin:"*}${PATH#*"$folder/bin:"} ;;
    esac
    # Node's own test runner may preload nothing, so a script that does starts it.
    case :$*: in
      *:--test:*) exec "$candidate/node" "$folder/node_test.cjs" "$@" ;;
    esac
    exec "$candidate/node" "$@"
  fi
done
echo "node: not found" >&2
exit 127
