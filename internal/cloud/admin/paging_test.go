package admin

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"pcluster-accounting/internal/cloud"
)

// clientWithPages answers each request with the page that its token names. The first page's token is "".
func clientWithPages(t *testing.T, tokenParameter string, pages map[string]string) *Client {
	t.Helper()
	return clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<%[1]sResponse>%[2]s</%[1]sResponse>", r.FormValue("Action"), pages[r.FormValue(tokenParameter)])
	})
}

func TestOfferingsComeFromEveryPage(t *testing.T) {
	const page = "<instanceTypeOfferingSet><item><instanceType>c7i.large</instanceType><location>%s</location></item>" +
		"</instanceTypeOfferingSet>"
	client := clientWithPages(t, "NextToken", map[string]string{
		"":  fmt.Sprintf(page, "us-east-1b") + "<nextToken>2</nextToken>",
		"2": fmt.Sprintf(page, "us-east-1a"),
	})
	zones, err := client.ZonesOffering(t.Context(), []string{"c7i.large"})
	if !slices.Equal(zones["c7i.large"], []string{"us-east-1a", "us-east-1b"}) {
		t.Errorf("got %v (%v)", zones, err)
	}
}

func TestHeadNodesComeFromEveryPage(t *testing.T) {
	client := clientWithPages(t, "NextToken", map[string]string{
		"": "<reservationSet/><nextToken>2</nextToken>", // EC2 may filter a page down to nothing
		"2": "<reservationSet><item><instancesSet><item><instanceId>i-1</instanceId>" +
			"<instanceState><name>running</name></instanceState></item></instancesSet></item></reservationSet>",
	})
	nodes, err := client.HeadNodes(t.Context(), []string{"hpc"})
	if !slices.Equal(nodes, []cloud.HeadNode{{ID: "i-1", State: "running"}}) {
		t.Errorf("got %v (%v)", nodes, err)
	}
}

func TestSnapshotsComeFromEveryPage(t *testing.T) {
	const page = "<DescribeDBClusterSnapshotsResult><DBClusterSnapshots><DBClusterSnapshot>" +
		"<DBClusterSnapshotIdentifier>%s</DBClusterSnapshotIdentifier></DBClusterSnapshot></DBClusterSnapshots>" +
		"%s</DescribeDBClusterSnapshotsResult>"
	client := clientWithPages(t, "Marker", map[string]string{
		"":  fmt.Sprintf(page, "first", "<Marker>2</Marker>"),
		"2": fmt.Sprintf(page, "second", ""),
	})
	snapshots, err := client.ManualSnapshots(t.Context(), "database")
	if !slices.Equal(snapshots, []cloud.Snapshot{{ID: "first"}, {ID: "second"}}) {
		t.Errorf("got %v (%v)", snapshots, err)
	}
}
