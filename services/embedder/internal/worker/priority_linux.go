package worker

import "golang.org/x/sys/unix"

// lowerThreadPriority lets any other thread take the core at once. Where that is refused, it is only nice.
func lowerThreadPriority() {
	_ = unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), 19)
	_ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_IDLE, Nice: 19}, 0)
}
