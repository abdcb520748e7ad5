// Package text makes numbers, times and other people's words fit for messages.
package text

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/prometheus/common/model"
)

// MaxMessage is the most bytes in a message. Kubernetes cuts events there.
const MaxMessage = 1024

// Number prints a value without the noise of binary fractions.
type Number float64

func (n Number) String() string {
	value := float64(n)
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return strconv.FormatInt(int64(value), 10)
	}
	if magnitude := math.Abs(value); magnitude >= 1e4 && magnitude < 1e15 {
		return strconv.FormatFloat(math.Round(value*100)/100, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', 7, 64)
}

// Clock prints a time of day in UTC.
type Clock time.Time

func (c Clock) String() string { return time.Time(c).UTC().Format("15:04:05Z") }

// Duration prints a duration as users write it: 2m, not 2m0s.
func Duration(d time.Duration) string { return model.Duration(d).String() }

// Line makes one printable line of at most limit bytes, so that nothing in s can act on a terminal or forge a log entry.
func Line(s string, limit int) string {
	// Every rune leaves at least a byte, so the rest of a long text need not be copied.
	if len(s)/utf8.UTFMax-2 > limit {
		s = s[:(limit+2)*utf8.UTFMax]
	}
	s = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, s)
	if len(s) <= limit {
		return s
	}
	const ellipsis = "..."
	return strings.ToValidUTF8(s[:max(0, limit-len(ellipsis))], "") + ellipsis
}

// ForOwner is Line for a Workload's message. Kueue uses that as a format string, which would garble a percent sign.
func ForOwner(s string, limit int) string {
	return Line(strings.ReplaceAll(s, "%", " percent"), limit)
}

// WithoutNumbers blanks the numbers and times in s, leaving what stays the same while a value moves.
func WithoutNumbers(s string) string {
	var out strings.Builder
	inNumber := false
	for _, r := range s {
		numeric := unicode.IsDigit(r) || r == '-' || inNumber && strings.ContainsRune(".:e+", r)
		if !numeric {
			out.WriteRune(r)
		}
		inNumber = numeric
	}
	return out.String()
}

// Fingerprint stands for a text that is too long or too private to show, and is empty if the text is.
// Fingerprints are stored in Workloads, so this must never change.
func Fingerprint(s string) string {
	if s == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:8])
}
