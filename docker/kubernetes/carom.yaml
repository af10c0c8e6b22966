apiVersion: v1
kind: Service
metadata:
  name: carom
spec:
  clusterIP: None
  # A draining node is not ready, but clients and other nodes must still find it by name.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: carom
  ports:
    - {name: rpc, port: 7733}
    - {name: http, port: 7734}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: carom
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: carom
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: carom
spec:
  serviceName: carom
  replicas: 3
  # Lets caches of DNS forget a pod's old address before the next pod drains into it.
  minReadySeconds: 30
  selector:
    matchLabels:
      app.kubernetes.io/name: carom
  template:
    metadata:
      labels:
        app.kubernetes.io/name: carom
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      # The hook's two minutes, and one to store the worlds that no other node could take.
      terminationGracePeriodSeconds: 180
      securityContext:
        runAsNonRoot: true
        runAsUser: 7733
        runAsGroup: 7733
        fsGroup: 7733
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: carom
      containers:
        - name: carom
          image: carom
          env:
            - name: POD
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - {name: CAROM_NODE_NAME, value: $(POD)}
            - {name: CAROM_ADVERTISE, value: "$(POD).carom.$(NAMESPACE).svc:7733"}
            - name: CAROM_ETCD
              value: carom-etcd-0.carom-etcd:2379,carom-etcd-1.carom-etcd:2379,carom-etcd-2.carom-etcd:2379
            - {name: CAROM_TOKEN_FILE, value: /secret/token}
            - {name: CAROM_THREADS, value: "2"}
          ports:
            - {name: rpc, containerPort: 7733}
            - {name: http, containerPort: 7734}
          # No limit on CPU: throttling would stall every match on the node. The server takes two
          # thirds of the limit on memory as its --max-memory.
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          # Never with ?ready. A restart during an outage of etcd would lose the worlds in memory.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: "/healthz?ready", port: http}
            periodSeconds: 2
          lifecycle:
            preStop:
              exec:
                command: [carom-cli, --timeout, "120", drain]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secret, mountPath: /secret, readOnly: true}
      volumes:
        - name: secret
          secret: {secretName: carom}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
