#!/bin/bash
# A double click on this file starts Upstander on macOS.
exec /bin/bash "$(dirname -- "$0")/run" "$@"
