apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
staticPodPath: /etc/kubernetes/manifests
fileCheckFrequency: 2s
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: systemd
failCgroupV1: false
enableServer: false
healthzPort: 0
makeIPTablesUtilChains: false
localStorageCapacityIsolation: false
authentication: {webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
