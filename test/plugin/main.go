// This is Sluice with one more gate type.
package main

import (
	"sluice.dev/sluice/cmd/sluice/app"
	"sluice.dev/sluice/providers"
)

func main() {
	app.Main(providers.Type{Name: "example.com/switch", New: newSwitch})
}
