package present

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// FormatOfFile returns the format that a file's name asks for, such as csv. It refuses one that pcacct does not write.
// An ending that is no format at all, such as a date, is returned as it is.
func FormatOfFile(path string) (string, error) {
	ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if slices.Contains(otherFormats, ending) {
		return "", fmt.Errorf("cannot write .%s files; "+
			"end the name with .csv for a spreadsheet, .html for a page to print, .json or .txt", ending)
	}
	if ending == "htm" {
		return "html", nil
	}
	return ending, nil
}

// otherFormats are the endings that promise a format which pcacct does not write.
var otherFormats = []string{
	"pdf", "xlsx", "xls", "xlsm", "ods", "numbers", "docx", "doc", "odt", "rtf", "pptx", "tsv", "xml", "parquet", "sqlite", "db",
	"xlsb", "ppt", "odp", "pages", "md", "tex", "ps", "yaml", "yml", "toml", "jsonl", "ndjson", "sql", "avro", "orc", "feather",
	"png", "jpg", "jpeg", "svg", "gif", "webp", "tiff", "gz", "zip", "xz", "bz2", "zst", "tar", "tgz", "7z",
}
