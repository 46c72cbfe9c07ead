#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
umask 022
root="${AUTOGRADER:-/autograder}"

if ! python3 -m pip --version >/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
fi
python3 -m pip install --quiet --target "$root/uv" uv

# The default image has Python 3.10. uv fetches 3.15, into a folder that any user can read.
export UV_PYTHON_INSTALL_DIR="$root/interpreters" UV_NO_CACHE=1
"$root/uv/bin/uv" venv --python 3.15 "$root/python"
"$root/uv/bin/uv" pip install --python "$root/python" --compile-bytecode "$root"/source/pca_lab-*.whl
chmod go-rwx "$root/source"
