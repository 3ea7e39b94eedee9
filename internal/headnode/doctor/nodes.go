package doctor

import (
	"slices"
	"strings"

	"pcluster-accounting/internal/lists"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/internal/ui/present"
)

const (
	gpuTRES       = "gres/gpu"
	typedGPU      = gpuTRES + ":"
	trackedTRES   = "AccountingStorageTRES"
	notResponding = "Not responding" // the reason that Slurm gives by itself
)

// alwaysTracked needs no mention in slurm.conf.
var alwaysTracked = []string{"cpu", "mem", "energy", "node", "billing", "fs/disk", "vmem", "pages", "gres/gpumem", "gres/gpuutil"}

// gpuTracking reads the controller's configuration, as the database keeps a TRES that is no longer tracked.
func gpuTracking(c *checker) (results, error) {
	nodes, err := c.nodes()
	if err != nil {
		return nil, err
	}
	config, _ := c.controller()
	if !storesInSlurmdbd(config) {
		return nil, errNoAccounting
	}
	var needed []string
	for _, node := range nodes {
		for _, gpuType := range node.GPUs {
			needed = append(needed, gpuTRES)
			if gpuType != "" {
				needed = append(needed, typedGPU+strings.ToLower(gpuType))
			}
		}
	}
	needed = lists.Distinct(needed)
	missing := slices.DeleteFunc(slices.Clone(needed), func(tres string) bool { return config.Has(trackedTRES, tres) })
	var unused, kept []string
	for _, tres := range config.List(trackedTRES) {
		if strings.HasPrefix(tres, typedGPU) && !slices.Contains(needed, strings.ToLower(tres)) {
			unused = append(unused, tres)
		} else if !slices.Contains(alwaysTracked, tres) {
			kept = append(kept, tres)
		}
	}
	fix := setInSlurmConf(trackedTRES + "=" + strings.Join(append(kept, missing...), ","))

	var found results
	if slices.Contains(missing, gpuTRES) {
		found = append(found, fail("nodes have GPUs, but %s lacks %s, so they read as unused; past jobs stay that way",
			trackedTRES, firstFew(missing)).WithFix("%s", fix))
	} else if len(missing) > 0 {
		found = append(found, warn("GPUs are counted, but not by type: %s lacks %s", trackedTRES, firstFew(missing)).WithFix("%s", fix))
	}
	if len(unused) > 0 {
		found = append(found, warn("%s lists %s, which no node has, so it always reads as zero", trackedTRES, firstFew(unused)).
			WithFix("%s", fix))
	}
	if len(needed) == 0 {
		return check.OrElse(found, ok("no node has a GPU")), nil
	}
	return check.OrElse(found, ok("every GPU is tracked: %s", firstFew(needed))), nil
}

func downNodes(c *checker) (results, error) {
	nodes, err := c.nodes()
	if err != nil {
		return nil, err
	}
	var unexplained []string
	var off, explained int
	for _, node := range nodes {
		isDown := node.Is("down", "not_responding", "drain", "fail")
		hasReason := node.Reason != "" && node.Reason != notResponding
		switch {
		case node.Is("power_down", "powering_down", "powered_down", "powering_up"):
			off++
		case isDown && !hasReason:
			unexplained = append(unexplained, node.Name)
		case isDown:
			explained++
		}
	}
	if len(unexplained) > 0 {
		return only(warn("down or not responding, and nobody has said why: %s (%d of %s). "+
			"sreport counts such a node as Down for as long as it stays that way",
			firstFew(unexplained), len(unexplained), present.Plural(len(nodes), "node")).
			WithFix("start slurmd there, or remove the node, or record why with `scontrol update nodename=%s state=drain reason=REASON`",
				present.ShellWord(strings.Join(unexplained, ","))))
	}
	return only(ok("of %s, %d down or drained with a reason, and %d powered down or changing power",
		present.Plural(len(nodes), "node"), explained, off))
}
