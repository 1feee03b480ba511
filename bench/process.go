package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// process is a process id. Its figures include its descendants: the peer's workers, PostgreSQL's backends.
type process int

const clockTick = 10 * time.Millisecond // the unit of /proc's CPU times

func (p process) tree() ([]procfs.ProcStat, error) {
	all, err := procfs.AllProcs()
	if err != nil {
		return nil, fmt.Errorf("the benchmark needs Linux's /proc: %w", err)
	}
	var tree []procfs.ProcStat
	children := map[int][]procfs.ProcStat{}
	for _, proc := range all {
		if stat, err := proc.Stat(); err == nil { // else it has just ended
			children[stat.PPID] = append(children[stat.PPID], stat)
			if stat.PID == int(p) {
				tree = append(tree, stat)
			}
		}
	}
	if tree == nil {
		return nil, fmt.Errorf("process %d has ended", p)
	}
	for i := 0; i < len(tree); i++ {
		tree = append(tree, children[tree[i].PID]...)
	}
	return tree, nil
}

// cpu returns the time used so far, by children that have ended too.
func (p process) cpu() (time.Duration, error) {
	tree, err := p.tree()
	var ticks int
	for _, stat := range tree {
		ticks += int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
	}
	return time.Duration(ticks) * clockTick, err
}

// memory returns the resident size now and at its highest, in MiB.
func (p process) memory() (now, peak float64, err error) {
	tree, err := p.tree()
	for _, stat := range tree {
		oneNow, onePeak, err := memoryOf(stat.PID)
		if err != nil {
			return 0, 0, err
		}
		now, peak = now+oneNow, peak+onePeak
	}
	return now, peak, err
}

// memoryOf is memory for one process, without its descendants.
func memoryOf(pid int) (now, peak float64, err error) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return 0, 0, err
	}
	status, err := proc.NewStatus()
	return float64(status.VmRSS) / (1 << 20), float64(status.VmHWM) / (1 << 20), err
}

// runWatchingMemory returns a command's highest resident size in MiB, and what it printed. It reads /proc, because the figure
// that Linux gives at the exit is at least the parent's.
func runWatchingMemory(cmd *exec.Cmd) (peak float64, printed string, err error) {
	var text bytes.Buffer
	cmd.Stdout, cmd.Stderr = &text, &text
	if err := cmd.Start(); err != nil {
		return 0, "", err
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case err := <-exited:
			return peak, text.String(), err
		case <-time.After(20 * time.Millisecond):
			_, highest, _ := memoryOf(cmd.Process.Pid) // zero once it has ended
			peak = max(peak, highest)
		}
	}
}

// ownCPU returns the time used by the benchmark, without the servers that it started.
func ownCPU() (time.Duration, error) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), err
}
