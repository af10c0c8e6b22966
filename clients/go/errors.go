package carom

import (
	"context"
	"errors"
	"fmt"
)

// Code says why a call failed. Test for one with errors.Is.
type Code string

func (c Code) Error() string { return string(c) }

// The client's own codes.
const (
	ErrUnreachable  Code = "unreachable"  // No connection could be made.
	ErrDisconnected Code = "disconnected" // The connection was lost before the answer.
	ErrTimeout      Code = "timeout"      // Options.Timeout or the context's deadline passed.
	ErrCanceled     Code = "canceled"     // The context was canceled.
	ErrBadReply     Code = "bad_reply"    // The answer cannot be read.
	ErrClosed       Code = "closed"       // The client was closed.
	ErrNotRun       Code = "not_run"      // The op's batch stopped before it, or has not started.
)

// Error is the type of every error that a call returns.
type Error struct {
	Code    Code
	Message string
	// Address is the world's node, for ErrMoved.
	Address string
	// OutcomeUnknown marks a write that may or may not have happened. It was not sent again.
	// Any other failed call changed nothing.
	OutcomeUnknown bool

	cause error
}

func (e *Error) Error() string {
	text := fmt.Sprintf("carom: %s: %s", e.Code, e.Message)
	if e.OutcomeUnknown {
		text += "; the write may or may not have happened"
	}
	return text
}

// Is matches the error's Code.
func (e *Error) Is(target error) bool { return target == error(e.Code) }

// Unwrap gives the network's or the context's error, if one was the cause.
func (e *Error) Unwrap() error { return e.cause }

func failure(code Code, cause error, format string, values ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, values...), cause: cause}
}

func contextFailure(cause error) *Error {
	if errors.Is(cause, context.DeadlineExceeded) {
		return failure(ErrTimeout, cause, "%v", cause)
	}
	return failure(ErrCanceled, cause, "%v", cause)
}

// withDoubt copies the error, since one lost connection fails many calls.
func (e Error) withDoubt(doubt bool) *Error {
	e.OutcomeUnknown = e.OutcomeUnknown || doubt
	return &e
}

// readError reads a response's or an op's error, which is nil for success.
func readError(r *reader) *Error {
	if r.skipNil() {
		return nil
	}
	e := &Error{}
	for n := r.mapLen(); n > 0 && r.err == nil; n-- {
		switch r.string() {
		case "code":
			e.Code = Code(r.string())
		case "message":
			e.Message = r.string()
		case "address":
			e.Address = r.string()
		default:
			r.skip()
		}
	}
	if e.Code == "" {
		r.fail(errors.New("an error has no code"))
	}
	e.OutcomeUnknown = e.Code == ErrStorage
	return e
}
