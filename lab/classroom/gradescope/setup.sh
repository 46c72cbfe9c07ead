#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
umask 022
root="${AUTOGRADER:-/autograder}"

# The default image has Python 3.10, and the lab needs 3.11.
find_python() {
    for name in python3.13 python3.12 python3.11 python3; do
        if "$name" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    return 1
}
if ! find_python >/dev/null; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y python3.11-venv || apt-get install -y python3-venv
fi
python="$(find_python)" || { echo "No Python 3.11 or later: choose a newer base image." >&2; exit 1; }

"$python" -m venv "$root/python"
"$root/python/bin/python" -m pip install --quiet "$root"/source/pca_lab-*.whl
chmod go-rwx "$root/source"
