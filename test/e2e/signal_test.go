package e2e

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestSIGTERMEndsACommandThatWaitsForInput(t *testing.T) {
	s := parallel(t)
	cmd := exec.CommandContext(s.Context(), bed.SluiceBinary(), "check", "-f", "-")
	stdin, err := cmd.StdinPipe()
	s.must(err)
	s.must(cmd.Start())
	// More than a pipe holds, so the command is reading by the time that this returns.
	_, err = stdin.Write([]byte(strings.Repeat("\n", 1<<20)))
	s.must(err)
	s.must(cmd.Process.Signal(syscall.SIGTERM))
	s.must(stdin.Close())
	if err := cmd.Wait(); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("have %v", err)
	}
}
