package gatetest

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"sluice.dev/sluice/providers"
)

const (
	maxReplyBytes = 16 << 20
	// maxAllocated counts garbage too, and so is well above what is held at any one time.
	maxAllocated = 8 * maxReplyBytes
)

// Filled answers with item repeated between head and tail, to just within the largest reply that is read.
func Filled(head, item, tail string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		chunk := []byte(strings.Repeat(item, 4096))
		_, _ = io.WriteString(w, head)
		for range (maxReplyBytes - len(head) - len(tail)) / len(chunk) {
			_, _ = w.Write(chunk)
		}
		_, _ = io.WriteString(w, tail)
	}
}

// Endless answers with head, and then spaces until the client hangs up.
func Endless(head string, compressed bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		out := io.Writer(w)
		if compressed {
			w.Header().Set("Content-Encoding", "gzip")
			out, _ = gzip.NewWriterLevel(w, gzip.BestSpeed)
		}
		_, _ = io.WriteString(out, head)
		for spaces := []byte(strings.Repeat(" ", 64<<10)); ; {
			if _, err := out.Write(spaces); err != nil {
				return
			}
		}
	}
}

// RefusesCheaply wants a read to fail with the given words, having allocated no more than a few replies' worth.
// It counts the whole process, so no other test may run beside it.
func RefusesCheaply(t *testing.T, gate providers.Gate, words string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := gate.Read(t.Context())
	runtime.ReadMemStats(&after)
	if failure, _ := errors.AsType[*providers.ReadError](err); failure == nil || !strings.Contains(failure.Summary, words) {
		t.Errorf("want %q, have %.200v", words, err)
	}
	allocated := after.TotalAlloc - before.TotalAlloc
	if t.Logf("allocated %d MiB", allocated>>20); allocated > maxAllocated {
		t.Errorf("that is more than %d MiB", maxAllocated>>20)
	}
}
