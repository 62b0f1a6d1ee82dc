// Package idle returns memory to the system when the process falls quiet. Each MCP client keeps its own
// server running all day, and Go by itself would hold the peak of a first scan for minutes.
package idle

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

const quietTime = time.Second

// TrimMemory frees memory each time that garbage collections have stopped for a moment. It does not poll.
func TrimMemory() {
	var trimming atomic.Bool
	timer := time.AfterFunc(quietTime, func() {
		trimming.Store(true)
		runtime.GC() // pools give up their contents only at the second collection
		debug.FreeOSMemory()
		time.AfterFunc(quietTime/10, func() { trimming.Store(false) })
	})
	var collected func(struct{})
	collected = func(struct{}) {
		if !trimming.Load() {
			timer.Reset(quietTime)
		}
		// The cleanup of an unreachable object runs after the next collection.
		runtime.AddCleanup(new([32]byte), collected, struct{}{})
	}
	collected(struct{}{})
}
