package main

// version is part of the source, so that the same source gives the same head node binary.
const version = "0.1.0"

// commit is set by make install and make dist, and never for head nodes.
var commit string

func fullVersion() string {
	if commit == "" {
		return version
	}
	return version + " (commit " + commit + ")"
}
