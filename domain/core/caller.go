package core

import (
	"context"
	"time"
)

// CallerKind tells what a request's token proves.
type CallerKind int

// The kinds of caller. A member's role is not among them: it comes from the database.
const (
	Anonymous CallerKind = iota
	Member
	Service
)

// Caller is whoever sent the request. The zero value is anonymous.
type Caller struct {
	Kind        CallerKind
	MemberID    int64     // set when Kind is Member; that member may be unknown or inactive
	ServiceName string    // the subject of a service's token, which may be empty
	ExpiresAt   time.Time // when the token stops being valid
}

type callerKey struct{}

// WithCaller returns a context that carries the caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerFrom returns the context's caller, who is anonymous unless set.
func CallerFrom(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
