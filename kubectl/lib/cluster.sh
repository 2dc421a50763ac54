# Calls to kubectl. Its templates pass every name through urlquery, which changes no valid name. So
# whatever the cluster answers, a name is one word with nothing special for a shell, JSON or a path.

# ask ARGUMENTS: runs kubectl. If it fails, last_error prints the reason.
ask() {
    kubectl $KUBECTL_OPTIONS "$@" </dev/null 2>"$WORK/error"
}

last_error() {
    # kubectl logs each failed attempt at discovery before its own message.
    sed -e '/^[EW][0-9]\{4\} /d' -e '/^Warning: /d' -e 's/^Error from server[^:]*: //' \
        -e 's/^error: //' -e 's/^error when creating "[^"]*": //' "$WORK/error"
}

last_error_has() {
    grep -Eq "$1" "$WORK/error"
}

# The user may switch contexts in another terminal, and the pods must still be removed.
pin_context() {
    local context
    case $KUBECTL_OPTIONS in
    *"$NL"--context=*) ;;
    *) context=$(ask config current-context) && KUBECTL_OPTIONS=$KUBECTL_OPTIONS$NL--context=$context ;;
    esac
}

# may NAMESPACE VERB RESOURCE [OPTION]
may() {
    local namespace="$1"
    shift
    ask auth can-i --quiet "--namespace=$namespace" "$@" >/dev/null
}

pause() {
    sleep 0.2
}
