package slurm

import (
	"strings"
	"testing"

	"pcluster-accounting/test/harness/fakeslurm"
)

func TestRegistry(t *testing.T) {
	fake := fakeslurm.New(t)
	fake.Answer("sacctmgr * show associations *", `hpc|lab|||root|5|high,normal|high|cpu=4,gres/gpu=1|||
hpc|lab|bob|gpu||||||||
old|lab|||root|1||||||
`)
	fake.Answer("sacctmgr * show accounts *", "lab|ann,bob|rocks | fluids\nand a second line\n")
	fake.Answer("sacctmgr * show users cluster=hpc *", "bob|lab\n")
	fake.Answer("sacctmgr * show qos *", "high|10|2.000000|1-00:00:00|||||||||||urgent\n")
	got, err := Client{}.Registry(t.Context(), "hpc")
	wantAnswer(t, got, err, Registry{
		Associations: []Association{
			{Account: "lab", Parent: "root", Attributes: Attributes{
				"Fairshare": "5", "QOS": "high,normal", "DefaultQOS": "high", "GrpTRES=cpu": "4", "GrpTRES=gres/gpu": "1",
			}},
			{Account: "lab", User: "bob", Partition: "gpu", Attributes: Attributes{}},
		},
		Descriptions:    map[string]string{"lab": "rocks | fluids"},
		Coordinators:    map[string][]string{"lab": {"ann", "bob"}},
		DefaultAccounts: map[string]string{"bob": "lab"},
		QOS: map[string]Attributes{
			"high": {"Priority": "10", "UsageFactor": "2.000000", "MaxWall": "1-00:00:00", "Description": "urgent"},
		},
		IsShared: true,
	})
}

func TestKnownMembers(t *testing.T) {
	fakeslurm.New(t).Answer("scontrol show assoc_mgr flags=assoc,users", `UserName=Bob(1001) DefAccount=lab DefWckey=
UserName=alias(1001) DefAccount=(null) DefWckey=
UserName=cy(4294967294) DefAccount=lab DefWckey=
UserName=di(4294967294) DefAccount=(null) DefWckey=
UserName=ed(1004) DefAccount=(null) DefWckey=
ClusterName=hpc Account=lab UserName= Partition= ID=3
ClusterName=hpc Account=lab UserName=Bob(1001) Partition= ID=4
ClusterName=hpc Account=lab UserName=alias(1001) Partition= ID=5
ClusterName=hpc Account=lab UserName=cy(4294967294) Partition= ID=6
ClusterName=hpc Account=lab UserName=di(1003) Partition= ID=7
ClusterName=hpc Account=lab UserName=ed(1004) Partition= ID=8
`)
	got, err := Client{}.KnownMembers(t.Context(), nil)
	wantAnswer(t, got, err, map[Member]bool{
		{"lab", ""}: false, {"lab", "bob"}: true, {"lab", "alias"}: true, {"lab", "cy"}: false, {"lab", "di"}: false, {"lab", "ed"}: false,
	})
}

func TestPartitionQOS(t *testing.T) {
	fakeslurm.New(t).Answer("scontrol * show partitions", "PartitionName=gpu AllowQos=high,low QoS=Capped State=UP\n")
	got, err := Client{}.PartitionQOS(t.Context())
	wantAnswer(t, got, err, []string{"high", "low", "capped"})
}

func TestLimitHolders(t *testing.T) {
	fake := fakeslurm.New(t)
	fake.Answer("sacctmgr * show associations woplimits clusters=hpc *", "free|||||\nlab|||cpu=4||\nlab|bob|2|||\nother|bob|2|||\n")
	fake.Answer("sacctmgr * show qos *", "normal||||\nshort|||1:00:00|\n")
	got, err := Client{}.LimitHolders(t.Context(), "hpc")
	wantAnswer(t, got, err, []string{"QOS short", "account lab", "user bob"})
}

func TestEditsAsSacctmgrTakesThem(t *testing.T) {
	editor := Editor{Cluster: "hpc"}
	users := []string{"ann", "bob"}
	limits := Attributes{"GrpTRES=cpu": "4", "GrpTRES=node": "", "QOS": "", "Fairshare": ""}
	for want, edit := range map[string]Edit{
		"modify account where name=lab cluster=hpc set Fairshare=-1 GrpTRES=cpu=4,node=-1 QOS=": editor.ChangeAccount("lab", limits),
		"modify account where name=lab set Description=\"ann`s lab\"":                           editor.DescribeAccount("lab", " Ann's Lab"),
		"modify account where name=root cluster=hpc set RawUsage=0":                             editor.ResetCounters(),
		"delete user where name=ann,bob cluster=hpc account=lab":                                editor.RemoveUsers("lab", users),
	} {
		fakeslurm.New(t).Answer("sacctmgr --immediate "+want, "")
		if err := (Client{}).Edit(t.Context(), edit); err != nil {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestAssociationsAreLoadedFromOneFile(t *testing.T) {
	edit := Editor{Cluster: "hpc"}.Add([]Association{
		{Account: "lab", Parent: "root", Attributes: Attributes{"Fairshare": "5"}},
		{Account: "lab", User: "ann", Attributes: Attributes{"DefaultAccount": "lab"}},
		{Account: "lab", User: "bob"},
	})
	wantAnswer(t, edit.File, nil, `Cluster - 'hpc'
Parent - 'root'
Account - 'lab':Fairshare='5'
Parent - 'lab'
User - 'ann':DefaultAccount='lab'
User - 'bob'
`)
	fakeslurm.New(t).Fail("sacctmgr --immediate load file=*.cfg", 1, "Problem with line(3)")
	if err := (Client{}).Edit(t.Context(), edit); err == nil || !strings.Contains(err.Error(), "line(3)") {
		t.Errorf("got %v", err)
	}
}
