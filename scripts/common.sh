# shellcheck shell=bash
# Functions that the other scripts share.

# step TITLE COMMAND [ARGUMENTS]: runs the command, and prints how long it took. Under `set -e`, a
# command that fails ends the script.
step() {
    local title="$1" start=$SECONDS status
    shift
    echo "== $title"
    # `command || status=$?` would turn `set -e` off inside a command that is a function.
    set +e
    (set -e && "$@")
    status=$?
    set -e
    if [ $status = 0 ]; then
        echo "== $title: passed in $((SECONDS - start)) s"
    else
        echo "== $title: FAILED after $((SECONDS - start)) s"
    fi
    return $status
}

# usage: prints the comment at the top of the calling script, and exits.
usage() {
    sed -n '1d; /^#/!q; s/^# \?//p' "scripts/${0##*/}" >&2
    exit 2
}

# configure FOLDER [CMAKE OPTIONS]: configures a build in which warnings are errors. A folder that
# plain cmake has made keeps its generator.
configure() {
    local folder="$1"
    shift
    [ -f "$folder/CMakeCache.txt" ] || set -- -G Ninja "$@"
    cmake -B "$folder" --log-level=WARNING -DTHROTTLESCOPE_WERROR=ON "$@" >/dev/null
}

# find_helm: prints the path of the installed Helm, or else of one from conda-forge.
find_helm() {
    command -v helm || (cd vmtests && /usr/bin/python3 -m guest.helm)
}

install_npm_packages() {
    npm ci --silent --no-audit --no-fund
}
