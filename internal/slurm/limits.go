package slurm

import (
	"context"
	"slices"
	"strings"
)

const (
	sharedLimits      = "GrpJobs,GrpSubmit,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpWall,MaxTRES,MaxTRESMins,MaxTRESPerNode,MaxWall"
	associationLimits = sharedLimits + ",MaxJobs,MaxSubmit"
	qosLimits         = sharedLimits + ",MaxJobsPU,MaxSubmitPU,MaxTRESPU,MaxJobsPA,MaxSubmitPA,MaxTRESPA,MinTRES"
)

// LimitHolders names each account, user and QOS that has a limit of its own, as in "account physics".
func (c Client) LimitHolders(ctx context.Context, cluster string) ([]string, error) {
	associations, err := c.fields(ctx, 3, "sacctmgr", "--noheader", "--parsable2", "show", "associations", "woplimits",
		"clusters="+cluster, "format=Account,User,"+associationLimits)
	if err != nil {
		return nil, err
	}
	qos, err := c.fields(ctx, 2, "sacctmgr", "--noheader", "--parsable2", "show", "qos", "format=Name,"+qosLimits)
	if err != nil {
		return nil, err
	}
	var holders []string
	for _, f := range associations {
		switch {
		case strings.Trim(f[2], "|") == "":
		case f[1] != "":
			holders = append(holders, "user "+f[1])
		default:
			holders = append(holders, "account "+f[0])
		}
	}
	for _, f := range qos {
		if strings.Trim(f[1], "|") != "" {
			holders = append(holders, "QOS "+f[0])
		}
	}
	slices.Sort(holders)
	return slices.Compact(holders), nil
}
