package settings

// InstanceType describes an EC2 instance type, as aws ec2 describe-instance-types reports it.
type InstanceType struct {
	// VCPUs is the number of virtual CPUs.
	VCPUs int `json:"vcpus"`
	// MemoryGiB is the memory in GiB.
	MemoryGiB float64 `json:"memory_gib"`
	// Architecture is x86_64 or arm64.
	Architecture string `json:"architecture"`
	// GPUs is the number of NVIDIA GPUs.
	GPUs int `json:"gpus,omitempty"`
	// GPUType is EC2's name for the GPU, in lower case and without spaces, such as a10g.
	GPUType string `json:"gpu_type,omitempty"`
}
