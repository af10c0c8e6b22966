package carom

import (
	"context"
	"sync"
)

// request is a method and what writes its keys into an open map.
type request struct {
	method string
	writes bool
	args   func(w *writer, keys int)
}

// encode gives the method and the params. The world is nil for a server method.
func encode(q request, world *World) *writer {
	w := newWriter(0)
	w.string(q.method)
	if world == nil {
		w.arrayLen(1)
	} else {
		w.dims = world.dims
		w.arrayLen(2)
		w.string(world.name)
	}
	q.writeArgs(w)
	return w
}

func (q request) writeArgs(w *writer) {
	keys := w.openMap()
	if q.args != nil {
		q.args(w, keys)
	}
}

func (q request) unsendable(cause error) *Error {
	return failure(ErrBadArgs, cause, "%s: %v", q.method, cause)
}

// send encodes a request and queues it.
func (c *Client) send(ctx context.Context, world *World, q request) *call {
	w := encode(q, world)
	sent := &call{ctx: ctx, method: q.method, message: w.buffer.Bytes(), writes: q.writes,
		done: make(chan struct{})}
	switch {
	case w.err != nil:
		sent.fail(q.unsendable(w.err))
	case world == nil:
		c.submit(noWorld, sent)
	default:
		c.submit(world.name, sent)
	}
	return sent
}

// Pending is the outcome of an op in a batch or a pipeline.
type Pending[T any] struct {
	method string
	writes bool
	dims   int
	read   func(*reader) T

	// The answer is that of call, or else of the op at index in batch.
	client *Client
	call   *call
	batch  *Batch
	index  int

	once  sync.Once
	value T
	err   *Error
}

func start[T any](ctx context.Context, c *Client, world *World, q request, read func(*reader) T) *Pending[T] {
	p := &Pending[T]{method: q.method, writes: q.writes, read: read, client: c}
	if world != nil {
		p.dims = world.dims
	}
	p.call = c.send(ctx, world, q)
	return p
}

// Result waits for the op's answer. If its batch has not been started, that is ErrNotRun.
func (p *Pending[T]) Result() (T, error) {
	var none T
	if p.batch != nil && p.batch.call == nil {
		return none, failure(ErrNotRun, nil, "%s: its batch has not been started", p.method)
	}
	p.once.Do(p.await)
	if p.err != nil {
		return none, p.err
	}
	return p.value, nil
}

// Value is Result without the error, for when Batch.Run has returned nil. After a failure it is
// the zero value.
func (p *Pending[T]) Value() T {
	value, _ := p.Result()
	return value
}

func (p *Pending[T]) await() {
	var result []byte
	if p.batch != nil {
		result, p.err = p.batch.outcomeOf(p.index)
	} else {
		p.client.wait(p.call)
		result, p.err = p.call.result, p.call.err
	}
	if p.err != nil {
		return
	}
	r := newReader(result, p.dims)
	p.value = p.read(r)
	p.err = r.unreadable(p.method, p.writes)
}

func (r *reader) unreadable(method string, writes bool) *Error {
	if r.err == nil {
		return nil
	}
	return failure(ErrBadReply, r.err, "%s: the result cannot be read: %v", method, r.err).
		withDoubt(writes)
}
