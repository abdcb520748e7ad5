package testbed

// Exited is closed once the last start of the program has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }
