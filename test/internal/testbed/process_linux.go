package testbed

import "syscall"

// A group of its own keeps Ctrl-C for the parent, which stops things in order. Should the parent die, so does the child.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
