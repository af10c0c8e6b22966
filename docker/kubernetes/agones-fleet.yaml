# The other way to scale: a lone server in each game server's pod, with no etcd. Not part of the
# kustomization. The game connects to 127.0.0.1:7733.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: game
spec:
  replicas: 2
  template:
    spec:
      container: game
      ports:
        - {name: default, containerPort: 7654}
      template:
        spec:
          enableServiceLinks: false
          # With restartPolicy, it starts before the game and stops after it (Kubernetes 1.29).
          initContainers:
            - name: carom
              image: registry.example.com/carom:0.2.0
              restartPolicy: Always
              args: [--no-auth, --threads=1]
              env:
                - {name: CAROM_BIND, value: 127.0.0.1}
              startupProbe:
                exec:
                  command: [carom-healthcheck]
                periodSeconds: 1
                failureThreshold: 30
              resources:
                requests: {cpu: 50m, memory: 128Mi}
                limits: {memory: 128Mi}
          containers:
            - name: game
              image: registry.example.com/game:1.0.0
