# Finds the pods to trace. Each line of $WORK/pods has a pod's namespace, name, UID, node, phase,
# platform and containers. NODES lists their nodes.

# A static pod's cgroup has the UID that its kubelet chose, which is in an annotation.
# shellcheck disable=SC2016
POD_TEMPLATE='{{define "pod"}}
{{- $uid := .metadata.uid}}{{$platform := "linux"}}
{{- with .metadata.annotations}}{{with index . "kubernetes.io/config.mirror"}}{{$uid = .}}{{end}}{{end}}
{{- with .metadata.labels}}{{if index . "eks.amazonaws.com/fargate-profile"}}{{$platform = "fargate"}}{{end}}{{end}}
{{- with .spec.nodeSelector}}{{with index . "kubernetes.io/os"}}{{$platform = .}}{{end}}{{end}}
{{- with .spec.os}}{{if ne .name "linux"}}{{$platform = .name}}{{end}}{{end}}
{{- urlquery .metadata.namespace}} {{urlquery .metadata.name}} {{urlquery $uid}} {{or .spec.nodeName "-" | urlquery}}
{{- " "}}{{urlquery .status.phase}} {{urlquery $platform}} ,
{{- range .spec.containers}}{{urlquery .name}},{{end}}{{range .spec.initContainers}}{{urlquery .name}},{{end}}
{{end}}'

# For a pod, this prints its line. For anything else, it prints its label selector.
# shellcheck disable=SC2016
OBJECT_TEMPLATE=$POD_TEMPLATE'
{{- if eq .kind "Pod"}}{{template "pod" .}}
{{- else if eq .kind "Service" "ReplicationController"}}={{range $key, $value := .spec.selector}},{{$key}}={{$value}}{{end}}
{{- else}}={{range $key, $value := .spec.selector.matchLabels}},{{$key}}={{$value}}{{end}}
{{- range .spec.selector.matchExpressions}},
{{- if eq .operator "Exists"}}{{.key}}
{{- else if eq .operator "DoesNotExist"}}!{{.key}}
{{- else}}{{.key}} {{if eq .operator "In"}}in{{else}}notin{{end}} ({{range $i, $value := .values}}{{if $i}},{{end}}{{$value}}{{end}})
{{- end}}{{end}}{{end}}'

# fail_to_read [TARGET]
fail_to_read() {
    local error
    error=$(last_error)
    if last_error_has Forbidden; then
        warn "$error"
        explain_reading_grant "$error"
        exit 3
    elif last_error_has 'NotFound'; then
        case ${1-} in
        */*) refuse "$error in the namespace '$(current_namespace)'" ;;
        *) refuse "$error in the namespace '$(current_namespace)'" \
            "For the pods of a Deployment, write deploy/${1-}. For another namespace, add -n." ;;
        esac
    elif last_error_has "resource type|BadRequest|requirement|arguments in resource|may not|context.* (not found|does not exist)|no such file"; then
        refuse "$error"
    fi
    fail 1 "$error"
}

current_namespace() {
    local namespace="${NAMESPACE:-$(ask config view --minify '--output=jsonpath={..namespace}')}"
    printf '%s\n' "${namespace:-default}"
}

list_pods() {
    ask get pods ${NAMESPACE:+"--namespace=$NAMESPACE"} ${ALL_NAMESPACES:+--all-namespaces} \
        "--selector=$1" "--output=go-template=$POD_TEMPLATE{{range .items}}{{template \"pod\" .}}{{end}}" ||
        fail_to_read
}

list_pods_of() {
    local object="$1" answer
    case $object in
    */*) ;;
    *) object=pod/$object ;;
    esac
    answer=$(ask get "$object" ${NAMESPACE:+"--namespace=$NAMESPACE"} "--output=go-template=$OBJECT_TEMPLATE") ||
        fail_to_read "$1"
    case $answer in
    =) refuse "$object selects no pods by their labels" "Name a pod, or use -l." ;;
    =*) list_pods "${answer#=,}" ;;
    *) printf '%s\n' "$answer" ;;
    esac
}

# keep_pods CONDITION: keeps the pods that meet a condition in awk. Fails if none does.
keep_pods() {
    NODE=$NODE CONTAINER=$CONTAINER awk "$1" "$WORK/pods" >"$WORK/kept"
    [ -s "$WORK/kept" ] && mv "$WORK/kept" "$WORK/pods"
}

# list_column NUMBER [NODE]: prints the different values in a column of the pods.
list_column() {
    awk -v column="$1" -v node="${2-}" 'node == "" || $4 == node { print $column }' "$WORK/pods" | sort -u
}

# shellcheck disable=SC2016
find_targets() {
    local target kind=''
    # kubectl also takes the kind as a word of its own, as in `deploy checkout`.
    set -- $TARGETS
    case $#:${1-} in
    [01]:*) ;;
    *:po | *:pod | *:pods | *:deploy | *:deployment | *:deployments | *:sts | *:statefulset | \
        *:ds | *:daemonset | *:rs | *:replicaset | *:job | *:svc | *:service)
        kind=$1/
        shift
        ;;
    esac
    for target; do list_pods_of "$kind$target"; done >"$WORK/pods"
    [ -z "$SELECTOR" ] || list_pods "$SELECTOR" >"$WORK/pods"
    target=$(joined ${SELECTOR:+"$SELECTOR"} "$@")

    keep_pods '!seen[$3]++' ||
        refuse "no pod matches '$target'$([ -n "$ALL_NAMESPACES" ] || echo " in the namespace '$(current_namespace)'")"
    keep_pods '$4 != "-" && ($5 == "Running" || $5 == "Pending")' ||
        fail 1 "no pod of '$target' is running on a node" "The phase is $(joined $(list_column 5))."
    [ -z "$NODE" ] || keep_pods '$4 == ENVIRON["NODE"]' ||
        refuse "no pod of '$target' is on the node '$NODE'" "The nodes are $(joined $(list_column 4))."
    [ -z "$CONTAINER" ] || keep_pods 'index($7, "," ENVIRON["CONTAINER"] ",")' ||
        refuse "no pod of '$target' has the container '$CONTAINER'" \
            "The containers are $(joined $(list_column 7 | tr , '\n' | sort -u))."
    NODES=$(list_column 4)
}

# selectors_on NODE...: prints the tracer's options that select the pods on those nodes.
selectors_on() {
    local node
    for node; do list_column 3 "$node"; done | sed 's/^/--pod=/'
    [ -z "$CONTAINER" ] || printf '%s\n' "--container=$CONTAINER"
}
