// Package install installs pcacct as the manual says, and uses it with the source gone.
package install
