# Three members with no TLS and no users, which only Carom's pods may reach.
apiVersion: v1
kind: Service
metadata:
  name: carom-etcd
spec:
  clusterIP: None
  # No member is ready until it has found the others.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: carom-etcd
  ports:
    - {name: client, port: 2379}
    - {name: peer, port: 2380}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: carom-etcd
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: carom-etcd
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [carom, carom-etcd]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: carom-etcd
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: carom-etcd
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: carom-etcd
spec:
  serviceName: carom-etcd
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: carom-etcd
  template:
    metadata:
      labels:
        app.kubernetes.io/name: carom-etcd
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 2379
        runAsGroup: 2379
        fsGroup: 2379
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: carom-etcd
      containers:
        - name: etcd
          image: quay.io/coreos/etcd:v3.5.28
          command:
            - etcd
            - --name=$(POD)
            - --data-dir=/data/etcd
            - --listen-client-urls=http://0.0.0.0:2379
            - --advertise-client-urls=http://$(POD).carom-etcd:2379
            - --listen-peer-urls=http://0.0.0.0:2380
            - --initial-advertise-peer-urls=http://$(POD).carom-etcd:2380
            - "--initial-cluster=\
              carom-etcd-0=http://carom-etcd-0.carom-etcd:2380,\
              carom-etcd-1=http://carom-etcd-1.carom-etcd:2380,\
              carom-etcd-2=http://carom-etcd-2.carom-etcd:2380"
            - --auto-compaction-retention=1h
          env:
            - name: POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          ports:
            - {name: client, containerPort: 2379}
            - {name: peer, containerPort: 2380}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          readinessProbe:
            httpGet: {path: /health, port: client}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 4Gi}
