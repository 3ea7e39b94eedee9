Image:
  Os: alinux2023
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: cpu
      ComputeResources:
        - Name: c7i
          InstanceType: c7i.4xlarge
          MaxCount: 20
    - Name: gpu
      ComputeResources:
        - Name: g6
          InstanceType: g6.12xlarge
          MaxCount: 8
