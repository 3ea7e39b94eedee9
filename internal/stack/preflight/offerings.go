package preflight

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/lists"
	"pcluster-accounting/internal/ui/check"
)

func (c Checker) instanceTypes(ctx context.Context) []check.Result {
	var types, subnets []string
	for _, fleet := range c.Plan.fleets() {
		types = append(types, fleet.InstanceTypes...)
		subnets = append(subnets, fleet.Subnets...)
	}
	types = lists.Distinct(types)
	zoneOf := map[string]string{}
	for _, id := range lists.Distinct(subnets) {
		subnet, err := c.AWS.Subnet(ctx, id)
		if errors.Is(err, cloud.ErrNotFound) {
			return []check.Result{check.Resultf(check.Fail, "the subnet %s does not exist in %s", id, c.Plan.Region).
				WithFix("remove it from the base file, so that the stack's subnets are used")}
		}
		if err != nil {
			return []check.Result{couldNotAsk(err)}
		}
		zoneOf[id] = subnet.Zone
	}
	offeredIn, err := c.AWS.ZonesOffering(ctx, types)
	if err != nil {
		return []check.Result{couldNotAsk(err)}
	}
	var findings []check.Result
	for _, fleet := range c.Plan.fleets() {
		findings = append(findings, c.notOffered(fleet, zoneOf, offeredIn)...)
	}
	return check.OrElse(findings, check.Resultf(check.OK, "offered in their zones: %s", strings.Join(types, ", ")))
}

// notOffered fails a type that can launch in none of a fleet's zones, and warns if it can in only some.
func (c Checker) notOffered(fleet Fleet, zoneOf map[string]string, offeredIn map[string][]string) []check.Result {
	var findings []check.Result
	for _, name := range fleet.InstanceTypes {
		var lacking []string
		for _, subnet := range fleet.Subnets {
			if !slices.Contains(offeredIn[name], zoneOf[subnet]) {
				lacking = append(lacking, zoneOf[subnet])
			}
		}
		if len(lacking) == 0 {
			continue
		}
		status := check.Fail
		if len(lacking) < len(fleet.Subnets) {
			status = check.Warn
		}
		finding := check.Resultf(status, "%s, of %s, is not offered in %s", name, fleet.Name, strings.Join(lacking, ", "))
		if zones := offeredIn[name]; len(zones) > 0 {
			finding = finding.WithFix("choose another type, or a subnet in %s (see network.zones in the settings)",
				strings.Join(zones, " or "))
		} else {
			finding = finding.WithFix("choose another type: no zone of %s offers this one", c.Plan.Region)
		}
		findings = append(findings, finding)
	}
	return findings
}
