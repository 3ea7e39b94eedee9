package bill

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/test/harness/fakeaws"
	"pcluster-accounting/test/harness/fakebill"
)

// soFar is a delivery of some hours at 1 each.
func soFar(id string, hours float64) []byte {
	return gzipped(fakebill.CSV(instance(id, at(1, 0), at(1, hours)).OnDemand(1)))
}

func manifest(field string, rows int, keys ...string) []byte {
	return fmt.Appendf(nil, `{%q: ["%s"], "additionalInfo": {"rowCount": %d}}`, field, strings.Join(keys, `", "`), rows)
}

// keptDeliveries is an export that keeps each delivery. The latest has 7 rows.
func keptDeliveries() map[string][]byte {
	const data, metadata = "x/data/BILLING_PERIOD=2026-09/", "x/metadata/BILLING_PERIOD=2026-09/"
	latest := manifest("dataFiles", 7, "s3://b/p/"+data+"new/x-00001.csv.gz", "s3://b/p/"+data+"new/x-00002.csv.gz")
	return map[string][]byte{
		data + "old/x-00001.csv.gz": soFar("i-1", 2), data + "new/x-00001.csv.gz": soFar("i-1", 3), data + "new/x-00002.csv.gz": soFar("i-2", 4),
		metadata + "old/x-Manifest.json": manifest("dataFiles", 2, "s3://b/p/"+data+"old/x-00001.csv.gz"),
		metadata + "new/x-Manifest.json": latest, metadata + "x-Manifest.json": latest,
		"x/data/BILLING_PERIOD=2025-01/x-00001.csv.gz": []byte("far from the period, so never read"),
	}
}

func TestOnlyTheLatestDeliveryCounts(t *testing.T) {
	const month = "r/20260901-20261001/"
	for name, files := range map[string]map[string][]byte{
		"kept deliveries": keptDeliveries(),
		"legacy": {
			month + "a/r-1.csv.gz": soFar("i-1", 2), month + "a/r-Manifest.json": manifest("reportKeys", 2, "p/"+month+"a/r-1.csv.gz"),
			month + "b/r-1.csv.gz": soFar("i-1", 7), month + "r-Manifest.json": manifest("reportKeys", 7, "p/"+month+"b/r-1.csv.gz"),
		},
		"copied flat, with a stale chunk": {
			"x-00001.csv.gz": soFar("i-1", 7), "x-00002.csv.gz": soFar("i-2", 1),
			"Manifest.json": manifest("dataFiles", 7, "s3://b/x/data/BILLING_PERIOD=2026-09/x-00001.csv.gz"),
		},
		"chunks alone": {"x-00001.csv.gz": soFar("i-1", 3), "x-00002.csv.gz": soFar("i-2", 4), "x-00003.csv.gz": nil, "notes.txt": {1}},
	} {
		t.Run(name, func(t *testing.T) {
			root := folder(t, files)
			checkTotal(t, mustRead(t, september, root, root+"/"), 7, 7)
		})
	}
}

func TestNothingCountsTwiceOrGoesMissing(t *testing.T) {
	for want, files := range map[string]map[string][]byte{
		"both have usage of the same hours of September 2026": {"cur-09-15.csv.gz": soFar("i-1", 2), "cur-09-16.csv.gz": soFar("i-1", 3)},
		"has the same rows as":                                {"x-1.csv.gz": soFar("i-1", 2), "x-2.csv.gz": soFar("i-1", 2)},
		"chunk 00002 is missing":                              {"x-00001.csv.gz": soFar("i-1", 2), "x-00003.csv.gz": soFar("i-2", 2)},
		"it names a/x-1.csv.gz, which is not here":            {"x-Manifest.json": manifest("dataFiles", 2, "a/x-1.csv.gz")},
		"it counts 3 rows, but its files have 2":              {"x-Manifest.json": manifest("dataFiles", 3, "x.gz"), "x.gz": soFar("i-1", 2)},
		"found no bill here":                                  {"notes.txt": nil},
	} {
		_, err := Read(t.Context(), []string{folder(t, files)}, september)
		checkError(t, err, want)
	}
	_, err := Read(t.Context(), []string{filepath.Join(folder(t, keptDeliveries()), "x/data")}, september)
	checkError(t, err, "or the export's folder with its manifests")
}

func TestRowsThatAreThereTwiceRaiseADoubt(t *testing.T) {
	b := mustRead(t, september, fakebill.File(t, slices.Repeat(instance("i-1", at(1, 0), at(1, 5)).Spot(1), 2)))
	if len(b.Doubts) != 1 || !strings.Contains(b.Doubts[0], "as if the rows were there twice") {
		t.Errorf("the doubts are %q", b.Doubts)
	}
}

// serveBucket serves files as the bucket b, under p/. An object's tag is what the function makes of a request.
func serveBucket(t *testing.T, files map[string][]byte, tag func(*http.Request) string) {
	t.Helper()
	fakeaws.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if name, isObject := strings.CutPrefix(r.URL.Path, "/b/p/"); isObject {
			w.Header().Set("ETag", `"`+tag(r)+`"`)
			http.ServeContent(w, r, name, time.Time{}, strings.NewReader(string(files[name])))
			return
		}
		keys := strings.Join(slices.Sorted(maps.Keys(files)), "</Key></Contents><Contents><Key>p/")
		_, _ = fmt.Fprintf(w, "<ListBucketResult><Contents><Key>p/%s</Key></Contents></ListBucketResult>", keys)
	})
}

func TestS3(t *testing.T) {
	serveBucket(t, keptDeliveries(), func(*http.Request) string { return "same" })
	checkTotal(t, mustRead(t, september, "s3://b/p"), 7, 7)

	serveBucket(t, parquetFiles(t), func(*http.Request) string { return "same" })
	checkTotal(t, mustRead(t, september, "s3://b/p/testdata/map.parquet"), 1052.70, 352.70)

	serveBucket(t, keptDeliveries(), func(r *http.Request) string { return r.Method })
	_, err := Read(t.Context(), []string{"s3://b/p"}, september)
	checkError(t, err, "it was replaced while it was being read")
}
