package worker

import "golang.org/x/sys/windows"

const threadModeBackgroundBegin = 0x10000

func lowerThreadPriority() {
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadPriority").Call(uintptr(windows.CurrentThread()), threadModeBackgroundBegin)
}
