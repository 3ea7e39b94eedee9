Image:
  Os: ubuntu2404
Monitoring:
  Logs:
    Rotation:
      Enabled: false
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: spot
      CapacityType: SPOT
      ComputeResources:
        - Name: graviton
          Instances:
            - InstanceType: c7g.xlarge
            - InstanceType: m7g.xlarge
          MaxCount: 400
    - Name: mpi
      Networking:
        PlacementGroup:
          Enabled: true
      ComputeResources:
        - Name: efa
          InstanceType: c7gn.16xlarge
          Efa:
            Enabled: true
