stack: research
region: us-east-1
network:
  zones: [us-east-1b, us-east-1a, us-east-1c]
  compute_zones: 2
  public_head_node: true
  ssh_from: 203.0.113.0/24
database:
  instance_class: db.r6g.large
  reader: true
clusters:
  - name: x86
    scaling: greedy-all-or-nothing
    logs:
      compute_nodes: true
  - name: arm-lab
    base: arm.yaml
