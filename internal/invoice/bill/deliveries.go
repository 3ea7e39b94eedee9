package bill

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/files/text"
	"pcluster-accounting/internal/lists"
	"pcluster-accounting/internal/records"
	"pcluster-accounting/internal/ui/problem"
)

// file is one of a bill's files.
type file struct {
	store store.Store
	name  string
	// holds is filled as the file is read.
	holds contents
}

func (f *file) path() string { return f.store.Path(f.name) }

// identity is the same for a file however its path was written.
func (f *file) identity() string {
	if absolute, err := filepath.Abs(f.path()); err == nil && !strings.HasPrefix(f.path(), "s3://") {
		return absolute
	}
	return f.path()
}

func (f *file) problem(format string, args ...any) error {
	return problem.At(problem.Position{File: f.path()}, format, args...)
}

// delivery is the files that AWS wrote at one time. Each repeats its month so far, so only one may count for a month.
type delivery struct {
	// month is the start of the billing period if the path names it, and otherwise 0.
	month int64
	files []*file

	// manifest is nil for files that came without one.
	manifest *file
	// beside has the names of all files in the manifest's store.
	beside map[string]bool
	// text and rows are set by follow. Not every manifest counts the rows.
	text []byte
	rows *json.Number
}

var (
	dataName     = regexp.MustCompile(`(?i)\.(csv|gz|zip|parquet)$`)
	manifestName = regexp.MustCompile(`(?i)(^|[-/])manifest\.json$`)
	monthInPath  = regexp.MustCompile(`(?i)billing_period=(\d{4})-(\d\d)|(?:^|/)(\d{4})(\d\d)01-\d{8}/|year=(\d{4})/month=(\d\d?)/`)
	chunkName    = regexp.MustCompile(`^(.*?)(\d{1,5})((?:\.[A-Za-z]+)+)$`)
)

func isHidden(name string) bool {
	return strings.HasPrefix(path.Base(name), ".") || strings.HasPrefix(name, "__MACOSX/")
}

func monthOfPath(name string) int64 {
	match := monthInPath.FindStringSubmatch(filepath.ToSlash(name))
	if match == nil {
		return 0
	}
	year, _ := strconv.Atoi(match[1] + match[3] + match[5])
	month, _ := strconv.Atoi(match[2] + match[4] + match[6])
	return time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC).Unix()
}

// findDeliveries returns the latest delivery of each month at some addresses. It reads no file yet.
func findDeliveries(ctx context.Context, addresses []string) ([]*delivery, error) {
	var deliveries []*delivery
	loose := map[string]*file{} // a file that is named twice is read once
	for _, address := range addresses {
		folder, names, err := list(ctx, address)
		if err != nil {
			return nil, err
		}
		found, others := sortOut(folder, names)
		if len(found)+len(others) == 0 {
			return nil, problem.At(problem.Position{File: address}, "found no bill here: no manifest, and no file that ends in "+
				".csv, .gz, .zip or .parquet; a new export takes up to a day to deliver its first")
		}
		for _, d := range found {
			if !slices.ContainsFunc(deliveries, func(known *delivery) bool { return known.manifest.identity() == d.manifest.identity() }) {
				deliveries = append(deliveries, d)
			}
		}
		for _, f := range others {
			loose[f.identity()] = f
		}
	}
	chunked, err := joinChunks(loose)
	return append(deliveries, chunked...), err
}

// list returns a folder and the names of its bills and manifests. For a file, that is its folder and its name.
func list(ctx context.Context, address string) (store.Store, []string, error) {
	if address == "" {
		return nil, nil, errors.New("--aws-bill is empty; give it a file, a folder or an s3:// address")
	}
	isFile := dataName.MatchString(address)
	if !strings.HasPrefix(address, "s3://") {
		info, err := os.Stat(address)
		if err != nil {
			return nil, nil, problem.Cannot("read", address, err)
		}
		if !info.IsDir() && !info.Mode().IsRegular() {
			return nil, nil, problem.At(problem.Position{File: address}, "a bill cannot be read from a pipe; save it, and name the file")
		}
		isFile = !info.IsDir()
	}
	if manifestName.MatchString(address) {
		return nil, nil, problem.At(problem.Position{File: address}, "this is a manifest; name the folder that holds both it and the data")
	}
	if isFile {
		parent, name := path.Split(address)
		folder, err := records.OpenStore(ctx, cmp.Or(parent, "."))
		return folder, []string{name}, err
	}
	folder, err := records.OpenStore(ctx, address)
	if err != nil {
		return nil, nil, err
	}
	names, err := folder.List(ctx)
	return folder, slices.DeleteFunc(names, func(name string) bool {
		isStatus := strings.Contains(name, "cost_and_usage_data_status/") // a table for Athena beside the legacy report
		return isHidden(name) || isStatus || (!dataName.MatchString(name) && !manifestName.MatchString(name))
	}), err
}

// sortOut returns a delivery for each current manifest, and the files that no manifest speaks for.
func sortOut(folder store.Store, names []string) (deliveries []*delivery, loose []*file) {
	present := map[string]bool{}
	for _, name := range names {
		present[name] = true
	}
	for _, name := range names {
		// Where AWS keeps old deliveries, each has a manifest in a folder below that of the current one.
		above := path.Join(path.Dir(path.Dir(name)), path.Base(name))
		if manifestName.MatchString(name) && (above == name || !present[above]) {
			manifest := &file{store: folder, name: name}
			deliveries = append(deliveries, &delivery{month: monthOfPath(manifest.path()), manifest: manifest, beside: present})
		}
	}
	for _, name := range names {
		month := monthOfPath(folder.Path(name))
		spokenFor := slices.ContainsFunc(deliveries, func(d *delivery) bool {
			return isWithin(name, d.root()) && (d.month == month || d.month == 0)
		})
		if !spokenFor && !manifestName.MatchString(name) {
			loose = append(loose, &file{store: folder, name: name})
		}
	}
	return deliveries, loose
}

// root returns the folder of the export that a manifest belongs to.
func (d *delivery) root() string {
	folder := path.Dir(d.manifest.name)
	if before, _, found := strings.Cut("/"+folder+"/", "/metadata/"); found {
		return path.Clean("./" + before)
	}
	if monthOfPath(path.Base(folder)+"/") != 0 {
		return path.Dir(folder)
	}
	return folder
}

func isWithin(name, folder string) bool { return folder == "." || strings.HasPrefix(name, folder+"/") }

// joinChunks makes one delivery of files that differ only in a number, such as bill-00001.csv.gz and bill-00002.csv.gz.
// Numbers that do not count from the start are something else, such as days.
func joinChunks(loose map[string]*file) ([]*delivery, error) {
	series := map[string][]*file{}
	for _, name := range slices.Sorted(maps.Keys(loose)) {
		pattern := chunkName.ReplaceAllString(name, "$1*$3")
		series[pattern] = append(series[pattern], loose[name])
	}
	var deliveries []*delivery
	for _, pattern := range slices.Sorted(maps.Keys(series)) {
		files := series[pattern]
		missing := missingChunk(files)
		switch digits := chunkDigits(files[0]); {
		case missing == 0:
			deliveries = append(deliveries, &delivery{month: monthOfPath(pattern), files: files})
		case len(digits) == 5 && strings.HasPrefix(digits, "00"):
			return nil, files[0].problem("this is one chunk of a bill whose chunk %05d is missing; give all of them, or their folder", missing)
		default:
			for _, f := range files {
				deliveries = append(deliveries, &delivery{month: monthOfPath(pattern), files: []*file{f}})
			}
		}
	}
	return deliveries, nil
}

func chunkDigits(f *file) string {
	if match := chunkName.FindStringSubmatch(f.name); match != nil {
		return match[2]
	}
	return ""
}

// missingChunk returns the first number from 1 on that the files skip, or 0.
func missingChunk(files []*file) int {
	numbers, highest := map[int]bool{}, 0
	for _, f := range files {
		number, _ := strconv.Atoi(chunkDigits(f))
		numbers[number], highest = true, max(highest, number)
	}
	for number := 1; number < highest; number++ {
		if !numbers[number] {
			return number
		}
	}
	return 0
}

// follow finds the files that a delivery's manifest names.
func (d *delivery) follow(ctx context.Context) (err error) {
	if d.manifest == nil {
		return nil
	}
	d.text, err = d.manifest.store.Read(ctx, d.manifest.name)
	if err != nil {
		return err
	}
	var manifest struct {
		DataFiles, ReportKeys []string
		AdditionalInfo        struct{ RowCount *json.Number }
	}
	if err := json.Unmarshal([]byte(text.Decode(d.text)), &manifest); err != nil {
		return d.manifest.problem("%v", damaged(err))
	}
	if manifest.DataFiles == nil && manifest.ReportKeys == nil {
		return d.manifest.problem("this is not a bill's manifest: it has no dataFiles or reportKeys; name a folder that holds only the bill")
	}
	d.rows, d.files = manifest.AdditionalInfo.RowCount, nil
	for _, key := range lists.Distinct(append(manifest.DataFiles, manifest.ReportKeys...)) {
		name, found := d.locate(key)
		if !found {
			return d.manifest.problem("it names %s, which is not here; name or copy the export's whole folder, with data and manifests", key)
		}
		d.files = append(d.files, &file{store: d.manifest.store, name: name})
	}
	return nil
}

// locate finds a key's file. The export may have been copied, so the key's first folders may be gone.
func (d *delivery) locate(key string) (string, bool) {
	parts := strings.Split(key, "/")
	for skipped := range parts {
		for folder := d.manifest.name; folder != "."; {
			folder = path.Dir(folder)
			if name := path.Join(folder, path.Join(parts[skipped:]...)); d.beside[name] {
				return name, true
			}
		}
	}
	return "", false
}

// checkWhole finds out whether the files that were read are those that the manifest meant.
func (d *delivery) checkWhole(ctx context.Context) error {
	if d.manifest == nil {
		return nil
	}
	now, err := d.manifest.store.Read(ctx, d.manifest.name)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, d.text) {
		return d.manifest.problem("AWS delivered this month again while it was being read; run the command again")
	}
	if read := d.holds().total().rows; d.rows != nil && d.rows.String() != fmt.Sprint(read) {
		return d.manifest.problem("it counts %s rows, but its files have %d; if AWS is delivering the month, wait some minutes, "+
			"and otherwise copy it again", d.rows, read)
	}
	return nil
}

func (d *delivery) holds() contents {
	all := contents{}
	for _, f := range d.files {
		all.addAll(f.holds)
	}
	return all
}
