package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pcluster-accounting/clusterconfig"
	"pcluster-accounting/internal/lists"
	"pcluster-accounting/internal/pcluster"
	"pcluster-accounting/internal/project"
)

// checkZones comes before the first deployment, which fixes the zones for good. It refuses zones in which
// an instance type could not launch, and proposes the line that names better ones.
func (o *Operator) checkZones(ctx context.Context) (advice []string, err error) {
	network := o.Project.Settings.Network
	if network.Existing != nil {
		return nil, nil
	}
	offers, err := o.lookUpOffers(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which zones offer the instance types: %w", err)
	}
	count := max(len(network.Zones), 2)
	if len(offers.zones) < count {
		return nil, refuse("the stack needs %d availability zones, and %s has %d", count, o.aws.Region(), len(offers.zones))
	}
	chosen := network.Zones
	if len(chosen) == 0 {
		chosen = offers.zones[:count]
	}
	best := offers.bestFirst()[:count]
	line := "zones: [" + strings.Join(best, ", ") + "]"
	lacking := offers.lacking(chosen[:network.ComputeZones])
	switch {
	case len(lacking) > 0 && len(offers.lacking(best[:network.ComputeZones])) > 0:
		return nil, refuse("no zone of %s offers every instance type in the base files: %s. Choose other types, or another region",
			o.aws.Region(), offers.scarce())
	case len(lacking) > 0:
		return nil, refuse("%s does not offer %s, and the zones cannot be changed after the first deployment. "+
			"Put this line under network in %s: %s", chosen[0], strings.Join(lacking, " or "), o.Project.File, line)
	case len(network.Zones) == 0:
		return []string{
			fmt.Sprintf("The nodes will be in %s, which cannot be changed later. These zones offer every instance type in the base files: %s.",
				chosen[0], offers.complete()),
			fmt.Sprintf("To choose, put a line such as this under network in %s: %s", o.Project.File, line),
		}, nil
	}
	return nil, nil
}

// offers is where the instance types of all the clusters can launch.
type offers struct {
	zones          []string // the region's
	firstZoneTypes []string // of the head nodes, and of the queues that must stay in one zone
	anyZoneTypes   []string
	zonesOf        map[string][]string
}

func (o *Operator) lookUpOffers(ctx context.Context) (found offers, err error) {
	for _, cluster := range o.Project.Settings.Clusters {
		in, err := o.Project.PreviewInput(cluster.Name, project.Paths{})
		if err != nil {
			return found, err
		}
		preview, err := clusterconfig.Render(in)
		if err != nil {
			return found, err
		}
		found.addTypes(parseConfig(preview.YAML))
	}
	found.zones, err = o.aws.Zones(ctx)
	if err != nil {
		return found, err
	}
	found.zonesOf, err = o.aws.ZonesOffering(ctx, found.types())
	return found, err
}

func (f *offers) addTypes(config pcluster.Config) {
	f.firstZoneTypes = append(f.firstZoneTypes, config.HeadNodeType())
	for _, queue := range config.Queues() {
		types := &f.anyZoneTypes
		if len(queue.Subnets()) == 1 {
			types = &f.firstZoneTypes
		}
		for _, resource := range queue.Resources() {
			for _, name := range resource.InstanceTypes() {
				*types = append(*types, name.Text())
			}
		}
	}
}

func (f *offers) types() []string {
	return lists.Distinct(slices.Concat(f.firstZoneTypes, f.anyZoneTypes))
}

// lacking lists the types that cannot launch if nodes use these zones.
func (f *offers) lacking(zones []string) []string {
	var types []string
	for _, name := range f.firstZoneTypes {
		if !slices.Contains(f.zonesOf[name], zones[0]) {
			types = append(types, name)
		}
	}
	for _, name := range f.anyZoneTypes {
		if !slices.ContainsFunc(zones, func(zone string) bool { return slices.Contains(f.zonesOf[name], zone) }) {
			types = append(types, name)
		}
	}
	return lists.Distinct(types)
}

// bestFirst orders the zones by how few types they lack.
func (f *offers) bestFirst() []string {
	return slices.SortedStableFunc(slices.Values(f.zones), func(a, b string) int {
		return len(f.lacking([]string{a})) - len(f.lacking([]string{b}))
	})
}

// complete lists the zones that lack no type.
func (f *offers) complete() string {
	return listOrNone(slices.DeleteFunc(slices.Clone(f.zones), func(zone string) bool { return len(f.lacking([]string{zone})) > 0 }))
}

// scarce says where each type is offered that some zone lacks.
func (f *offers) scarce() string {
	var parts []string
	for _, name := range f.types() {
		if len(f.zonesOf[name]) < len(f.zones) {
			parts = append(parts, name+" is in "+listOrNone(f.zonesOf[name]))
		}
	}
	return strings.Join(parts, "; ")
}

func listOrNone(zones []string) string {
	if len(zones) == 0 {
		return "none"
	}
	return strings.Join(zones, ", ")
}
