package carom

import (
	"context"
	"fmt"
	"sync"
)

// Ops has the methods that can be batched. Each copies its arguments and returns without waiting.
// Get one from World.Pipeline, or as part of a Batch.
type Ops struct {
	world *World
	ctx   context.Context
	batch *Batch // Nil in a pipeline.
}

// Batch gathers ops that run in order, in one round trip, with nothing in between. One goroutine
// at a time may build and start it, and it runs once.
type Batch struct {
	Ops
	encoded *writer
	count   int
	writes  bool
	refusal *Error // The first op that could not be encoded, for which none is sent.

	call     *call
	once     sync.Once
	outcomes []outcome
	err      *Error // Of the whole request.
}

type outcome struct {
	result []byte
	err    *Error
}

// BatchOptions are the options of Batch.Run and Batch.Start.
type BatchOptions struct {
	// StopOnError ends the batch at the first op that fails. The rest get ErrNotRun.
	StopOnError bool
	// IfTick runs nothing, and fails with ErrConflict, unless the world is at this tick.
	IfTick *int64
}

// Batch starts an empty batch.
func (w *World) Batch() *Batch {
	b := &Batch{encoded: newWriter(w.dims)}
	b.Ops = Ops{world: w, batch: b}
	return b
}

func add[T any](o *Ops, q request, read func(*reader) T) *Pending[T] {
	b := o.batch
	if b == nil {
		return start(o.ctx, o.world.client, o.world, q, read)
	}
	b.requireUnsent()
	b.encoded.arrayLen(2)
	b.encoded.string(q.method)
	q.writeArgs(b.encoded)
	if b.encoded.err != nil && b.refusal == nil {
		b.refusal = q.unsendable(b.encoded.err)
	}
	b.writes = b.writes || q.writes
	b.count++
	return &Pending[T]{method: q.method, writes: q.writes, dims: o.world.dims, read: read,
		batch: b, index: b.count - 1}
}

func (b *Batch) requireUnsent() {
	if b.call != nil {
		panic("carom: this batch has been started; make another")
	}
}

// Run is Start and then Wait.
func (b *Batch) Run(ctx context.Context, options *BatchOptions) error {
	b.Start(ctx, options)
	return b.Wait()
}

// Start sends the batch without waiting, so that one goroutine can tick many worlds at once.
func (b *Batch) Start(ctx context.Context, options *BatchOptions) {
	b.requireUnsent()
	if b.refusal != nil {
		b.call = &call{ctx: ctx, done: make(chan struct{})}
		b.call.fail(b.refusal)
		return
	}
	b.call = b.world.client.send(ctx, b.world, request{"batch", b.writes, func(w *writer, keys int) {
		if options != nil && options.StopOnError {
			w.key(keys, "stop_on_error")
			w.bool(true)
		}
		if options != nil && options.IfTick != nil {
			w.key(keys, "if_tick")
			w.integer(*options.IfTick)
		}
		w.key(keys, "ops")
		w.arrayLen(b.count)
		w.buffer.Write(b.encoded.buffer.Bytes())
	}})
}

// Wait returns the error of the request, or else that of the first op that failed. The other ops
// keep their effects and their results.
func (b *Batch) Wait() error {
	if b.call == nil {
		return failure(ErrNotRun, nil, "the batch has not been started")
	}
	b.once.Do(b.await)
	if b.err != nil {
		return b.err
	}
	for _, outcome := range b.outcomes {
		if outcome.err != nil {
			return outcome.err
		}
	}
	return nil
}

func (b *Batch) await() {
	b.world.client.wait(b.call)
	if b.err = b.call.err; b.err != nil {
		return
	}
	r := newReader(b.call.result, 0)
	b.outcomes = readEach(r, func() outcome {
		if n := r.arrayLen(); n != 2 {
			r.fail(fmt.Errorf("an op's outcome has %d parts", n))
		}
		err := readError(r)
		return outcome{r.raw(), err}
	})
	n := len(b.outcomes)
	if stopped := n > 0 && n < b.count && b.outcomes[n-1].err != nil; n != b.count && !stopped {
		r.fail(fmt.Errorf("%d ops got %d answers", b.count, n))
	}
	b.err = r.unreadable("batch", b.writes)
}

func (b *Batch) outcomeOf(index int) ([]byte, *Error) {
	b.once.Do(b.await)
	switch {
	case b.err != nil:
		return nil, b.err
	case index >= len(b.outcomes):
		return nil, failure(ErrNotRun, nil, "the batch stopped at an earlier op")
	default:
		return b.outcomes[index].result, b.outcomes[index].err
	}
}
