# Prints the commands with which an administrator can give what a refusal asks for.

# The plugin tries this namespace first, so that the pods' own can keep its Pod Security level.
USUAL_NAMESPACE=throttlescope

# print_role NAME NAMESPACE VERBS RESOURCES: with no namespace, it is a ClusterRole.
print_role() {
    local user name scope='' place=''
    user=$(ask auth whoami '--output=jsonpath={.status.userInfo.username}') || user=YOUR-USER
    name=throttlescope-$1-$(printf %s "$user" | LC_ALL=C tr '[:upper:]' '[:lower:]' | LC_ALL=C tr -c 'a-z0-9' - | cut -c 1-40)
    if [ -n "$2" ]; then place=" -n $(shell_word "$2")"; else scope=cluster; fi
    say "  kubectl create ${scope}role $name$place --verb=$3 --resource=$(shell_word "$4")" \
        "  kubectl create ${scope}rolebinding $name$place --${scope}role=$name --user=$(shell_word "$user")"
}

# explain_reading_grant ERROR
explain_reading_grant() {
    local kind namespace=''
    kind=$(printf '%s\n' "$1" | sed -n 's/^\([a-z0-9.]*\) .*is forbidden.*/\1/p')
    [ -n "$ALL_NAMESPACES" ] || namespace=$(current_namespace)
    [ "${kind:-pods}" = pods ] && kind=pods || kind=pods,$kind
    say "Ask an administrator to let you read them:"
    print_role "read-${kind#pods,}" "$namespace" get,list "$kind"
}

# explain_tracer_grant: says how to get a place for a tracer's pod.
explain_tracer_grant() {
    local namespace="${TRACER_NAMESPACE:-$USUAL_NAMESPACE}"
    if [ -n "$FORBIDDEN_DAEMONSET" ]; then
        say "Ask an administrator to let you use the DaemonSet, which shows every pod of a node:"
        print_role exec "$FORBIDDEN_DAEMONSET" get,create pods/exec
        return
    fi
    say "Ask an administrator for a namespace for the tracer. These rights amount to root on the nodes:" \
        "  kubectl create namespace $namespace" \
        "  kubectl label namespace $namespace --overwrite pod-security.kubernetes.io/enforce=privileged"
    print_role trace "$namespace" get,list,watch,create,delete pods,pods/exec,jobs.batch,events
    say "The Helm chart needs fewer rights for you: the administrator installs it, and adds you to pluginUsers."
}

explain_openshift_grant() {
    say "On OpenShift, ask an administrator for this:" \
        "  oc adm policy add-scc-to-user privileged -z default -n $POD_NAMESPACE"
}
