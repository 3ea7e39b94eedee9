# An ordinary ParallelCluster file: add storage, login nodes or anything else that pcluster takes.
# `pcacct render` completes it with the subnets, the database, GPU tracking and the hooks.
# https://docs.aws.amazon.com/parallelcluster/latest/ug/cluster-configuration-file-v3.html

Image:
  Os:

HeadNode:
  # An update cannot change the type, so it has room for twice the nodes below.
  InstanceType:

Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: cpu
      ComputeResources:
        - Name: c6i
          Instances:
            - InstanceType: c6i.2xlarge
          MinCount: 0
          MaxCount: 32
    - Name: gpu
      ComputeResources:
        - Name: g5
          Instances:
            - InstanceType: g5.xlarge
          MinCount: 0
          MaxCount: 8
