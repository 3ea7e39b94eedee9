stack: research
region: us-west-2
export_bill: true # outside us-east-1, through a stack set
network:
  zones: [us-west-2b, us-west-2a, us-west-2c]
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
    accounts:
      tree:
        - name: Bio.Lab
          users: [alice]
          contacts: [bio-pi@example.org, bio-office@example.org]
          budget: {cpu_hours: 100, per: month}
        - name: physics
          users: [bob]
          contacts: [physics@example.org]
          budget: {cpu_hours: 100, per: month}
  - name: arm-lab
    base: arm.yaml
    accounts:
      tree:
        - name: Bio.Lab
          users: [alice]
          contacts: [bio-arm@example.org]
          budget: {cpu_hours: 100, per: month}
