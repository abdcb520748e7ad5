package providers_test

import (
	"testing"

	"sluice.dev/sluice/providers"
)

func TestAMemoIsKeptForItsOwnKeyOnly(t *testing.T) {
	workload, key := &providers.Workload{}, new(int)
	giving := func(value string) func() string { return func() string { return value } }
	providers.Memo(workload, key, giving("first"))
	if again := providers.Memo(workload, key, giving("second")); again != "first" {
		t.Errorf("the same key gave %q", again)
	}
	if other := providers.Memo(workload, (*bool)(nil), giving("other")); other != "other" {
		t.Errorf("a nil key of another type gave %q", other)
	}
}
