package testbed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// A Process is a program of the test bed. It can be started again after it has been stopped.
type Process struct {
	// Log is the file that takes its output.
	Log  string
	Path string
	Args []string
	Env  []string
	// ready returns nil once the program serves.
	ready func(context.Context) error

	cmd    *exec.Cmd
	exited chan struct{}
}

// Run starts a program, waits until ready returns nil, and has it stopped with the bed. A bare name is one of .cache/bin.
func (b *Bed) Run(ctx context.Context, program string, ready func(context.Context) error, args ...string) (*Process, error) {
	if !filepath.IsAbs(program) {
		program = filepath.Join(b.Root, ".cache", "bin", program)
	}
	if _, err := os.Stat(program); err != nil {
		return nil, fmt.Errorf("%w; run `make testbed build` first", err)
	}
	b.mu.Lock()
	log := filepath.Join(b.Dir, fmt.Sprintf("%s-%d.log", filepath.Base(program), len(b.processes)))
	p := &Process{Log: log, Path: program, Args: args, Env: b.Env(), ready: ready}
	b.processes = append(b.processes, p)
	b.mu.Unlock()
	return p, p.Start(ctx)
}

// Env has nothing of the caller's environment, so that no proxy, kubeconfig or cloud credential can lead off this machine.
func (b *Bed) Env() []string { return []string{"HOME=" + b.Dir, "AWS_EC2_METADATA_DISABLED=true"} }

// Start runs the program and waits until it is ready.
func (p *Process) Start(ctx context.Context) error {
	log, err := os.OpenFile(p.Log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(p.Path, p.Args...)
	cmd.Stdout, cmd.Stderr, cmd.Env, cmd.SysProcAttr = log, log, p.Env, processAttributes()
	if err := cmd.Start(); err != nil {
		return err
	}
	ctx, died := context.WithCancelCause(ctx)
	defer died(nil)
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() {
		died(errors.Join(errors.New("it exited"), cmd.Wait()))
		close(exited)
	}()
	if err := Await(ctx, 2*time.Minute, p.ready); err != nil {
		output := p.Output()
		return fmt.Errorf("starting %s: %w\n%s", filepath.Base(p.Path), err, output[max(0, len(output)-2000):])
	}
	return nil
}

// Signal sends a signal and does not wait.
func (p *Process) Signal(signal syscall.Signal) {
	if p.cmd != nil {
		// It fails only if the process has gone.
		_ = p.cmd.Process.Signal(signal)
	}
}

// Stop asks the program to end, kills it if it does not, and returns its exit status.
func (p *Process) Stop() int {
	if p.cmd == nil {
		return 0
	}
	p.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(15 * time.Second):
		p.Kill()
	}
	return p.cmd.ProcessState.ExitCode()
}

// Kill gives the program no chance to tidy up.
func (p *Process) Kill() {
	if p.cmd != nil {
		p.Signal(syscall.SIGKILL)
		<-p.exited
	}
}

// PID is the process ID of the last start.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output is all that the program has printed.
func (p *Process) Output() string {
	output, _ := os.ReadFile(p.Log)
	return strings.TrimSpace(string(output))
}

// Await polls until check returns nil, and otherwise returns its last error.
func Await(ctx context.Context, limit time.Duration, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("still so after %s", limit))
	defer cancel()
	var last error
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := check(ctx)
		if err == nil {
			return nil
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (%w)", last, context.Cause(ctx))
		case <-time.After(pause):
		}
	}
}

// FreeAddress returns a loopback host:port that nothing listens on.
func FreeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(fmt.Sprintf("no loopback port can be had: %v", err))
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

func portOf(address string) string { return address[strings.LastIndex(address, ":")+1:] }
