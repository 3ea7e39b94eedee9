# yaml-language-server: $schema=pcacct.schema.json
#
# The settings for accounting. The queues and the rest of the cluster are in cluster.base.yaml.
# The lines that are commented out are examples. In the manual, docs/reference/settings.md lists every key.

stack: pcacct
# region: us-east-1                   # unset, your AWS profile decides

network:
  cidr: 10.0.0.0/16
  # zones: [us-east-1a, us-east-1b]   # the first holds the nodes: pick one that offers your GPU type
  # ssh_from: 203.0.113.0/24          # unset, the head node is reached through Session Manager only
  # public_head_node: true            # for SSH from outside your own network

database:
  engine_version: 3.10.6              # of Aurora MySQL; raising it restarts the database
  min_capacity: 0.5                   # Aurora Serverless v2 capacity units
  max_capacity: 4
  backup_days: 14
  # reader: true                      # a standby in the second zone
  # ca_bundle: us-east-1-bundle.pem   # verify the server with the RDS CA bundle

# alarms:
#   email: hpc-admins@example.org     # told when accounting needs attention

billing:                              # for pcacct invoice
  spread: by-cause                    # the jobs on an instance pay for all of it, idle time included
  # rates:                            # needed only without AWS's bill, or for budgets in money
  #   - {instance_type: c6i.2xlarge, hourly: 0.34}

clusters:
  - name: hpc
    pcluster_version: 3.16.1
    # scaling: best-effort            # unset, all-or-nothing
    retention:                        # older records are archived to S3, then purged
      jobs: 24 months
      steps: 6 months
      events: 12 months
    logs:
      keep: 5
      size: 5M
    # accounts:                       # your labs; with none, jobs are charged to no account
    #   tree:
    #     - {name: genomics, users: [alice, bob]}
