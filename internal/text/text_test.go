package text_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"sluice.dev/sluice/internal/text"
)

func TestNumbers(t *testing.T) {
	for value, want := range map[text.Number]string{91: "91", 0.30000000000000004: "0.3", 1e9: "1000000000", 123456.789: "123456.79", -0.00001234: "-1.234e-05", 1e300: "1e+300"} {
		if have := value.String(); have != want {
			t.Errorf("want %s, have %s", want, have)
		}
	}
}

func FuzzAMessageIsOneShortPrintableLine(f *testing.F) {
	for _, seed := range []string{"plain", "100%s\n\x1b[31m\u202e", "\xff\xfe", strings.Repeat("é", 40)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if line := text.ForOwner(s, 32); len(line) > 32 || !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r == '%' || !unicode.IsPrint(r) }) {
			t.Errorf("%q", line)
		}
	})
}
