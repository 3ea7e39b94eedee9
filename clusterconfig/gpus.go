package clusterconfig

import "slices"

// trackGPUs lists plain GPUs always, since tracking is never retroactive, and each type that a queue has.
func (r *renderer) trackGPUs() {
	var typed []string
	for _, resource := range r.config.Resources() {
		names := resource.InstanceTypes()
		if len(names) == 0 {
			continue
		}
		// ParallelCluster names all of a resource's GPUs after its first instance type.
		if t, _ := r.instanceType(names[0]); t.GPUs > 0 {
			typed = append(typed, "gres/gpu:"+t.GPUType)
		}
	}
	slices.Sort(typed)
	r.addToSlurmList("AccountingStorageTRES", append([]string{"gres/gpu"}, slices.Compact(typed)...)...)
}
