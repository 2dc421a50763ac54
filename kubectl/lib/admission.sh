# Finds a namespace that admits a temporary pod, and resources that suit its rules. A Job's pod is
# refused only later and in silence, so a dry run of the bare pod asks beforehand.

POD_NAMESPACE=''
REFUSAL=''

# The tracer keeps one thread busy at most, and its other threads do little.
AMPLE_CPU_LIMIT=2

# millicores QUANTITY
millicores() {
    printf '%s\n' "$1" | awk '{ printf "%d\n", /m$/ ? $0 : $0 * 1000 }'
}

# bound_in_error WORDS: prints the quantity in "WORDS per Container is 100m". Fails if there is none.
bound_in_error() {
    sed -n "s/.*$1 per [A-Za-z]* is \\([0-9][0-9.]*[A-Za-z]*\\).*/\\1/p" "$WORK/error" | sed 's/\.$//' | grep .
}

resources() {
    echo "$CPU_REQUEST $CPU_LIMIT $MEMORY_REQUEST $MEMORY_LIMIT"
}

# Changes the resources as a LimitRange or a ResourceQuota has demanded. Fails if nothing changed.
adjust_resources() {
    local before bound
    before=$(resources)
    last_error_has 'must specify .*limits.cpu' && CPU_LIMIT=${CPU_LIMIT:-$AMPLE_CPU_LIMIT}
    last_error_has 'exceeded quota.*limits.cpu' && [ "$(millicores "${CPU_LIMIT:-2}")" -gt 1000 ] && CPU_LIMIT=1
    bound=$(bound_in_error 'maximum cpu usage') && CPU_LIMIT=$bound
    bound=$(bound_in_error 'maximum memory usage') && MEMORY_LIMIT=$bound
    bound=$(bound_in_error 'minimum cpu usage') && CPU_REQUEST=$bound
    bound=$(bound_in_error 'minimum memory usage') && MEMORY_REQUEST=$bound
    last_error_has 'memory max limit to request ratio' && MEMORY_REQUEST=$MEMORY_LIMIT
    if bound=$(bound_in_error 'cpu max limit to request ratio'); then
        # The smallest limit that is safe needs the smallest request.
        [ "$(millicores "${CPU_LIMIT:-2}")" -le 1000 ] || CPU_LIMIT=1
        CPU_REQUEST=$(($(millicores "$CPU_LIMIT") * 1000 / $(millicores "$bound") + 1))m
        [ "$(millicores "$CPU_REQUEST")" -le "$(millicores "$CPU_LIMIT")" ] || CPU_REQUEST=$CPU_LIMIT
    fi
    [ "$(resources)" != "$before" ]
}

# admit NODE [PRIVILEGE...]: if POD_NAMESPACE refuses such a pod, this fails and sets REFUSAL.
admit() {
    local tries=0 limit
    while [ $((tries += 1)) -le 8 ]; do
        pod_manifest "throttlescope-$RUN" "$@" >"$WORK/manifest.json"
        if limit=$(ask create "--namespace=$POD_NAMESPACE" --dry-run=server --validate=false \
            "--filename=$WORK/manifest.json" '--output=jsonpath={.spec.containers[?(@.name=="throttlescope")].resources.limits.cpu}'); then
            [ -n "$limit" ] && [ "$(millicores "$limit")" -lt 1000 ] || return 0
            # A LimitRange fills in only a limit that is missing.
            [ -z "$CPU_LIMIT" ] || {
                REFUSAL="it allows a CPU limit of only $limit, and a tracer with less than 1 CPU can be throttled and lose events"
                return 1
            }
            CPU_LIMIT=$AMPLE_CPU_LIMIT
        else
            REFUSAL=$(last_error | sed 's/^pods "[^"]*" is forbidden: //')
            adjust_resources || return 1
        fi
    done
    return 1
}

# A pod that the plugin could not use or remove must not be made.
has_rights() {
    local verb
    for verb in list delete; do
        may "$POD_NAMESPACE" "$verb" pods || {
            REFUSAL="you may not $verb pods there"
            return 1
        }
    done
    REFUSAL="you may not create pods/exec there, which kubectl exec needs"
    may "$POD_NAMESPACE" create pods --subresource=exec
}

# choose_namespace NODE: sets POD_NAMESPACE. If there is none, it says why, and fails.
choose_namespace() {
    local own_refusal=''
    for POD_NAMESPACE in ${TRACER_NAMESPACE:-$USUAL_NAMESPACE$NL$(list_column 1 | sed -n 1p)}; do
        [ -z "$own_refusal" ] || say "$own_refusal"
        CPU_REQUEST=10m CPU_LIMIT='' MEMORY_REQUEST=32Mi MEMORY_LIMIT=512Mi
        admit "$1" && has_rights && return 0
        # That namespace usually does not exist, and then it is not worth a message.
        case $REFUSAL in
        *'not found'* | *'cannot create resource'*) ;;
        *) own_refusal="The namespace '$POD_NAMESPACE' refuses the tracer's pod: $REFUSAL" ;;
        esac
    done
    explain_refusal
    return 1
}

explain_refusal() {
    warn "cannot start the tracer's pod in the namespace '$POD_NAMESPACE': $REFUSAL"
    case $REFUSAL in
    *'security context constraint'*) explain_openshift_grant ;;
    *[Ww]arden* | *[Aa]utopilot*) say "GKE Autopilot does not allow a tracer, unless Google has put it on an allowlist." ;;
    *'CPU limit of only'* | *'exceeded quota'* | *'failed quota'* | *' per Container '* | *' per Pod '*)
        say "Choose another namespace with --tracer-namespace, or ask an administrator to change what this shows:" \
            "  kubectl describe limitrange,resourcequota -n $POD_NAMESPACE"
        ;;
    *) explain_tracer_grant ;;
    esac
}
