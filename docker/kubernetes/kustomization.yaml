# Three nodes and an etcd for them. docs/cluster.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - carom.yaml
  - etcd.yaml # leave out, and set CAROM_ETCD in carom.yaml, to use an etcd that you already run
images:
  - name: carom
    newName: registry.example.com/carom # where you pushed the image
    newTag: 0.2.0
