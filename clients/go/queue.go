package carom

import (
	"context"
	"time"
)

const (
	noWorld      = ""
	firstPause   = 2 * time.Millisecond
	longestPause = 250 * time.Millisecond
)

// call is a request on its way to an answer. The client's mutex guards it until done is closed.
type call struct {
	ctx     context.Context
	method  string
	message []byte // The method and the params.
	writes  bool

	queue      *queue
	connection *connection // The last that it was given to.
	id         uint32
	inFlight   bool   // A connection holds it.
	written    bool   // The server may have seen it.
	setback    *Error // Why it last had to be sent again.
	timer      *time.Timer

	settled bool
	done    chan struct{}
	result  []byte
	err     *Error
}

func (c *call) settle(err *Error, result []byte) {
	if c.settled {
		return
	}
	c.settled, c.err, c.result = true, err, result
	// In flight, the timer still has to notice a silent connection.
	if c.timer != nil && !c.inFlight {
		c.timer.Stop()
	}
	close(c.done)
}

// fail ends a call of which the server gave no account.
func (c *call) fail(cause *Error) {
	c.settle(cause.withDoubt(c.written && c.writes), nil)
}

// queue holds the calls to one world, or to none, which must run in the order made.
//
// While all goes well they are pipelined. Once one must be asked again, new calls wait until those
// in flight are heard. Then the first goes alone, and the rest when that is answered. A call is
// sent again only if it cannot have run, or if it only reads.
type queue struct {
	client   *Client
	world    string
	node     *node
	inFlight int
	setBack  []*call // Sent, and to be sent again.
	waiting  []*call // Behind those.
	holding  bool
	attempts int
}

func (q *queue) submit(c *call) {
	c.queue = q
	if timeout := q.client.timeout; timeout > 0 {
		c.timer = time.AfterFunc(timeout, func() { q.expire(c) })
	}
	if q.holding {
		q.waiting = append(q.waiting, c)
	} else {
		q.send(c)
	}
}

func (q *queue) send(c *call) {
	q.inFlight++
	c.inFlight = true
	q.client.connectionTo(q.node).send(c)
}

func (q *queue) answered(c *call, err *Error, result []byte) {
	var owner *node
	if err != nil && err.Code == ErrMoved && q.world != noWorld {
		owner = q.client.cluster.advertised(err.Address)
	}
	switch {
	case owner != nil || err != nil && err.Code == ErrUnavailable:
		q.retry(c, err, owner)
	case len(q.setBack) > 0 && !(c.writes && (err == nil || err.OutcomeUnknown)):
		// It changed nothing, but its answer lacks what the calls before it will do.
		q.retry(c, q.setBack[0].setback, nil)
	default:
		q.failOvertaken()
		q.attempts = 0
		if c.method == "drop" || err != nil && err.Code == ErrUnknownWorld {
			delete(q.client.cluster.owners, q.world)
		} else {
			q.client.cluster.remember(q.world, c.connection.node)
		}
		c.settle(err, result)
	}
	q.landed(c)
}

func (q *queue) lost(c *call, cause *Error) {
	switch {
	case c.written && c.writes:
		q.failOvertaken()
		c.fail(cause)
	case cause.Code == ErrUnauthorized || cause.Code == ErrBadReply || cause.Code == ErrClosed:
		c.fail(cause)
	case !c.settled:
		q.retry(c, cause, nil)
	}
	q.landed(c)
}

func (q *queue) retry(c *call, setback *Error, owner *node) {
	cluster := &q.client.cluster
	if owner == nil && len(q.setBack) == 0 && setback.Code != ErrDisconnected {
		// The node that cannot serve may have lost the world to another, which any other will know.
		owner = cluster.after(q.world, q.node)
	}
	if owner != nil {
		q.node = owner
		cluster.remember(q.world, owner)
	}
	c.written, c.setback = false, setback
	q.setBack = append(q.setBack, c)
	q.holding = true
}

// failOvertaken follows a write that has run, or may have: asking these again would break the order.
func (q *queue) failOvertaken() {
	for _, c := range q.setBack {
		c.fail(c.setback)
	}
	q.setBack = nil
}

// landed notes that no connection holds the call any more.
func (q *queue) landed(c *call) {
	c.inFlight = false
	if c.settled && c.timer != nil {
		c.timer.Stop()
	}
	if q.inFlight--; q.inFlight > 0 {
		return
	}
	if len(q.setBack) == 0 {
		q.resume(len(q.waiting))
		return
	}
	atOnce := q.attempts == 0 && q.setBack[0].setback.Code != ErrUnavailable
	q.waiting, q.setBack = append(q.setBack, q.waiting...), nil
	q.attempts++
	if atOnce {
		q.resume(1)
		return
	}
	time.AfterFunc(pauseAfter(q.attempts), func() {
		q.client.mutex.Lock()
		defer q.client.mutex.Unlock()
		q.resume(1)
	})
}

func pauseAfter(attempts int) time.Duration {
	pause := longestPause
	if attempts < 8 {
		pause = firstPause << (attempts - 1)
	}
	// The clock's low digits keep clients that failed together from returning together.
	return pause - time.Duration(time.Now().UnixMicro()%1009)*pause/2018
}

// resume sends at most that many of the waiting calls, and retires a queue that has none.
func (q *queue) resume(most int) {
	q.holding = most < len(q.waiting) || q.attempts > 0
	for len(q.waiting) > 0 && q.inFlight < most {
		c := q.waiting[0]
		q.waiting[0], q.waiting = nil, q.waiting[1:]
		if !c.settled {
			q.send(c)
		}
	}
	if q.inFlight == 0 {
		delete(q.client.queues, q.world)
	}
}

func (q *queue) expire(c *call) {
	q.client.mutex.Lock()
	defer q.client.mutex.Unlock()
	timeout := q.client.timeout
	late := failure(ErrTimeout, nil, "%s: no answer from %s within %v", c.method, q.node.address,
		timeout)
	if c.setback != nil && !(c.written && c.writes) {
		c.fail(c.setback)
	}
	c.fail(late)
	// A call that had little time left when it was sent says nothing against the connection.
	if c.inFlight && c.written && time.Since(c.connection.silentSince) >= timeout/2 {
		c.connection.end(failure(ErrTimeout, nil, "%s stopped answering", c.connection.node.address))
	}
}
