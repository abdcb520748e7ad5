package screen

import (
	"math"
	"strings"

	"sluice.dev/sluice/internal/text"
)

// Hours shows resource-hours, and those of bytes in gibibytes.
func Hours(resource string, hours float64) string {
	const gibibyte = 1 << 30
	if resource == "memory" || resource == "ephemeral-storage" || strings.HasPrefix(resource, "hugepages-") {
		return text.Number(math.Round(hours/gibibyte*100)/100).String() + "Gi"
	}
	return text.Number(math.Round(hours*1000) / 1000).String()
}
