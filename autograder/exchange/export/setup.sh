#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
umask 022  # students' code runs as another user, who must be able to read the libraries

if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
    echo "This autograder needs Python 3.10 or later. Choose Ubuntu 22.04 or a newer image." >&2
    exit 1
fi
if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-venv libseccomp2
fi

# Gradescope's own harness runs on the system's Python, so that one is left alone.
python3 -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --no-cache-dir "$root"/source/*.whl
chmod 700 "$root/source"

# A broken image should fail now, and not on the first student.
"$root/venv/bin/python" -I -m autograder.exchange.export.gradescope_run "$root" --reference
