package webclient

import (
	"math/big"
	"strings"
	"testing"
	"time"
)

func FuzzRetryAfterIsNeverNegativeNorWrapsAround(f *testing.F) {
	for _, seed := range []string{"", "0", "120", "-1", "1.5", "4294967295", "9223372037", "Fri, 31 Dec 9999 23:59:59 GMT", "Sunday, 06-Nov-94 08:49:37 GMT"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, header string) {
		wait := parseRetryAfter(header)
		if wait < 0 {
			t.Errorf("%q gives %s", header, wait)
		}
		// A number too large to mean anything is ignored.
		if seconds, ok := new(big.Int).SetString(header, 10); ok && strings.Trim(header, "0123456789") == "" &&
			seconds.Cmp(big.NewInt(int64(wait/time.Second))) != 0 && (wait != 0 || seconds.BitLen() <= 32) {
			t.Errorf("%q gives %s", header, wait)
		}
	})
}
