package webclient

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzValuesAreCountedAsADecoderFindsThem(f *testing.F) {
	for _, seed := range []string{`0`, `[ ]`, `[[], {}]`, `{"a,[": "\\", "b": ["\",{", null]}`, `{"a": 1, "a": 2}`, `["`, `"\`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		reply := &Reply{Body: body}
		if reply.HasMoreValuesThan(len(body) + 1) {
			t.Errorf("%q has more values than bytes", body)
		}
		if !json.Valid(body) {
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.UseNumber()
		if count := decodeValues(decoder); reply.HasMoreValuesThan(count) || !reply.HasMoreValuesThan(count-1) {
			t.Errorf("%q has %d values", body, count)
		}
	})
}

func decodeValues(valid *json.Decoder) int {
	count := 1
	opening, _ := valid.Token()
	if _, nested := opening.(json.Delim); nested {
		for valid.More() {
			if opening == json.Delim('{') {
				_, _ = valid.Token()
			}
			count += decodeValues(valid)
		}
		_, _ = valid.Token()
	}
	return count
}
