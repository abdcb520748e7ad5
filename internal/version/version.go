// Package version tells which build this is.
package version

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// stamped is set by the linker in `make build`.
var stamped string

// String is the release or commit that the binary was built from.
func String() string {
	info, ok := debug.ReadBuildInfo()
	if stamped != "" || !ok {
		return cmp.Or(stamped, "(devel)")
	}
	// Go's version has the commit in it, except at a tag.
	for _, setting := range info.Settings {
		if commit := setting.Value[:min(12, len(setting.Value))]; setting.Key == "vcs.revision" && !strings.Contains(info.Main.Version, commit) {
			return info.Main.Version + "+" + commit
		}
	}
	return info.Main.Version
}
