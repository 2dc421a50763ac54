# Messages for the user, which go to standard error, and the exit status.

# A problem with one node sets this, and the other nodes go on.
STATUS=0

# A message can quote text from the cluster, which must not control the terminal.
printable() {
    LC_ALL=C tr -d '\000-\010\013-\037\177'
}

# say LINE...
say() {
    printf '%s\n' "$@" | printable >&2
}

# warn PROBLEM [HINT...]
warn() {
    local problem="$1"
    shift
    say "kubectl throttlescope: $problem" "$@"
}

# fail STATUS PROBLEM [HINT...]
fail() {
    local status="$1"
    shift
    warn "$@"
    exit "$status"
}

# shell_word TEXT: prints the text as one word of a command that the user can copy.
shell_word() {
    case $1 in
    '' | *[!A-Za-z0-9_.:@/=,+-]*) printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")" ;;
    *) printf %s "$1" ;;
    esac
}

count_of() {
    echo $#
}

# joined WORD...: prints the words with commas between them.
joined() {
    printf '%s\n' "$@" | awk '{ printf "%s%s", (NR > 1 ? ", " : ""), $0 }'
}
