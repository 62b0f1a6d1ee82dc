// Package fault owns the errors that users see: a code to branch on, the cause, and the next step.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Code is the kind of a failure. The values are part of the public interface.
type Code string

// The codes that a failed call can carry.
const (
	NotFound        Code = "not_found"
	Ambiguous       Code = "ambiguous"
	AlreadyExists   Code = "already_exists"
	InvalidArgument Code = "invalid_argument"
	Conflict        Code = "conflict"
	ReadOnly        Code = "read_only"
	Forbidden       Code = "forbidden"
	TooLarge        Code = "too_large"
	NotText         Code = "not_text"
	Unavailable     Code = "unavailable"
	RateLimited     Code = "rate_limited"
	Internal        Code = "internal"
)

// Error is a failure the caller can act on. Cause and Next are sentences without their full stops.
type Error struct {
	Code  Code
	Cause string // in the user's terms
	Next  string
}

func (e *Error) Error() string { return e.Cause + ". " + e.Next + "." }

// New starts an error with its cause. It is not an error until Then gives it a next step.
func New(code Code, format string, args ...any) Draft {
	return Draft{code, fmt.Sprintf(format, args...)}
}

// Draft is a failure that still lacks its next step.
type Draft struct {
	code  Code
	cause string
}

// Then completes the error with what to do next.
func (d Draft) Then(format string, args ...any) error {
	return &Error{Code: d.code, Cause: d.cause, Next: fmt.Sprintf(format, args...)}
}

// From returns the Error inside err. Any other error becomes unavailable or internal.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return &Error{Code: Unavailable, Cause: "The call was cancelled or ran out of time", Next: "Try again"}
	}
	return &Error{
		Code:  Internal,
		Cause: "Unexpected failure: " + err.Error(),
		Next:  "Try again; if it persists, report it with the server's log",
	}
}

// Is reports whether err is a failure with the given code.
func Is(err error, code Code) bool {
	return err != nil && From(err).Code == code
}
