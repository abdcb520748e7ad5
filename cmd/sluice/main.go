// Sluice holds Kueue's jobs until the world can take them.
package main

import "sluice.dev/sluice/cmd/sluice/app"

func main() { app.Main() }
