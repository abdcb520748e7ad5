package testbed

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
)

// RunSuite is the TestMain of tests that share a bed. Once they have run, prepare's context ends and conclude, if
// not nil, has the last word. The logs are kept after a failure.
func RunSuite(m *testing.M, prepare func(context.Context, *Bed) error, conclude func() error) {
	Options{}.RunSuite(m, prepare, conclude)
}

// RunSuite runs the tests on a bed with these options.
func (o Options) RunSuite(m *testing.M, prepare func(context.Context, *Bed) error, conclude func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	status := 1
	bed, err := Start(ctx, o)
	if err == nil {
		err = prepare(ctx, bed)
	}
	if err == nil {
		status = m.Run()
	}
	if cancel(); err == nil && conclude != nil {
		err = conclude()
	}
	if err != nil {
		fmt.Println("FAIL:", err)
		status = 1
	}
	if bed.Stop(status != 0); status != 0 {
		fmt.Println("The logs are in", bed.Dir)
	}
	os.Exit(status)
}

// HadEveryPermission fails if the API server has refused the process anything.
func (p *Process) HadEveryPermission() error {
	if strings.Contains(p.Output(), "forbidden") {
		return fmt.Errorf("a permission is lacking; see %s", p.Log)
	}
	return nil
}
