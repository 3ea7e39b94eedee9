package settings

import (
	"regexp"
)

// InstanceType describes an EC2 instance type, as aws ec2 describe-instance-types reports it.
type InstanceType struct {
	// VCPUs is the number of virtual CPUs.
	VCPUs int `json:"vcpus" jsonschema:"required"`
	// Cores is the number of physical cores, which Slurm counts with multithreading off. If unset, it is half of vcpus
	// on x86_64, and all of them on arm64.
	Cores int `json:"cores,omitempty"`
	// MemoryGiB is the memory in GiB.
	MemoryGiB float64 `json:"memory_gib" jsonschema:"required"`
	// Architecture is either x86_64 or arm64.
	Architecture string `json:"architecture" jsonschema:"required"`
	// GPUs is the number of NVIDIA GPUs.
	GPUs int `json:"gpus,omitempty"`
	// GPUType is EC2's name for the GPU, in lower case and without spaces, such as a10g. It is required if gpus is
	// set.
	GPUType string `json:"gpu_type,omitempty"`
}

var gpuTypePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]*$`)

func (t InstanceType) validate(v validator) {
	v.between("vcpus", t.VCPUs, 1, 100_000)
	if t.Cores != 0 {
		v.between("cores", t.Cores, 1, max(t.VCPUs, 1))
	}
	if !(t.MemoryGiB > 0 && t.MemoryGiB < 1e6) {
		v.errorf("memory_gib", "memory_gib is %v; it must be the instance's memory in GiB, such as 64", t.MemoryGiB)
	}
	v.oneOf("architecture", t.Architecture, "x86_64", "arm64")
	v.between("gpus", t.GPUs, 0, 1000)
	if t.GPUs > 0 {
		v.match("gpu_type", t.GPUType, gpuTypePattern, "EC2's name for the GPU in lower case and without spaces, such as a10g")
	} else if t.GPUType != "" {
		v.errorf("gpu_type", "gpu_type is set but gpus is not; add the number of GPUs, such as gpus: 1")
	}
}
