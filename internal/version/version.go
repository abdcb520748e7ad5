// Package version tells which build this is.
package version

import (
	"cmp"
	"runtime/debug"
)

// stamped is set by the linker in `make build`.
var stamped string

// String is the release or commit that the binary was built from.
func String() string {
	recorded := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return cmp.Or(stamped, recorded, "(devel)")
}
