package alike

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPoolSharesByKeyAndKeepsOnlySoMuch(t *testing.T) {
	pool := NewPool[*int]()
	first := pool.Share("a", new(1))
	if pool.Share("a", new(1)) != first || pool.Share("b", new(2)) == first {
		t.Error("values are not shared by their keys")
	}
	long := strings.Repeat("x", maxKeyBytes+1)
	if own := pool.Share(long, new(1)); pool.Share(long, new(1)) == own {
		t.Error("a value with a long key was kept")
	}
	for i := range capacity {
		pool.Share(fmt.Sprint(i), new(i))
	}
	if pool.Share("a", new(1)) == first {
		t.Error("the oldest value was kept")
	}
}
