package worker

import "golang.org/x/sys/unix"

// PRIO_DARWIN_THREAD and PRIO_DARWIN_BG of sys/resource.h.
const (
	thisThread   = 3
	inBackground = 0x1000
)

func lowerThreadPriority() { _ = unix.Setpriority(thisThread, 0, inBackground) }
