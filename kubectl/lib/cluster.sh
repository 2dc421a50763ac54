# Calls to kubectl. Its templates pass every name through urlquery, which changes no valid name. So
# whatever the cluster answers, a name is one word with nothing special for a shell, JSON or a path.

# A kuberc file could change what a command does. For example, it can make delete ask first.
export KUBERC=off
TIMEOUT_OPTION=''

# ask ARGUMENTS: runs kubectl. If it fails, last_error prints the reason.
ask() {
    kubectl $TIMEOUT_OPTION $KUBECTL_OPTIONS "$@" </dev/null 2>"$WORK/error"
}

last_error() {
    # kubectl logs each failed attempt at discovery before its own message.
    sed -e '/^[EW][0-9]\{4\} /d' -e '/^Warning: /d' -e 's/^Error from server[^:]*: //' \
        -e 's/^error: //' -e 's/^error when creating "[^"]*": //' "$WORK/error"
}

last_error_has() {
    grep -Eq "$1" "$WORK/error"
}

connect_to_cluster() {
    local context
    if context=$(ask config view --minify '--output=jsonpath={.current-context}'); then
        # The user may switch contexts in another terminal, and the pods must still be removed.
        KUBECTL_OPTIONS=$KUBECTL_OPTIONS$NL--context=$context
        # Without a context, this option would stop kubectl from using a pod's service account.
        TIMEOUT_OPTION=--request-timeout=30s
    elif ! last_error_has 'current-context must exist'; then
        refuse "$(last_error)"
    fi
    # Only this call has the user's terminal, so that a login can ask its questions.
    kubectl $KUBECTL_OPTIONS get --raw=/version >/dev/null || exit 1
}

# may NAMESPACE VERB RESOURCE [OPTION]
may() {
    local namespace="$1"
    shift
    ask auth can-i --quiet "--namespace=$namespace" "$@" >/dev/null
}
