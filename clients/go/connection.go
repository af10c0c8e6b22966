package carom

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

const (
	kindRequest      = 0
	kindResponse     = 1
	kindNotification = 2

	bufferSize      = 1 << 16
	longestPatience = 10 * time.Second
)

// connection is one socket, from its greeting to its end. It pairs answers with calls and repeats
// nothing. The client's mutex guards it, and is never held during I/O.
type connection struct {
	client       *Client
	node         *node
	hangUp       context.CancelFunc
	hasOutput    chan struct{}
	opened       chan struct{} // Closed once the greeting is answered, or cause is set.
	open         bool
	cause        *Error // Why it ended.
	unsent, sent []*call
	lastID       uint32
	silentSince  time.Time
}

func (c *Client) connectionTo(n *node) *connection {
	if n.connection == nil {
		life, hangUp := context.WithCancel(context.Background())
		n.connection = &connection{client: c, node: n, hangUp: hangUp,
			hasOutput: make(chan struct{}, 1), opened: make(chan struct{})}
		patience := c.timeout
		if patience < 0 {
			patience = longestPatience
		} else if len(c.cluster.nodes) > 1 {
			patience /= 3 // A silent node must not use up the time that the others need.
		}
		c.running.Add(1)
		go n.connection.run(life, time.Now().Add(patience))
	}
	return n.connection
}

func (c *connection) send(call *call) {
	call.connection = c
	c.unsent = append(c.unsent, call)
	select {
	case c.hasOutput <- struct{}{}:
	default:
	}
}

func (c *connection) end(cause *Error) {
	if c.cause != nil {
		return
	}
	c.cause, c.node.connection = cause, nil
	c.hangUp()
	if !c.open {
		close(c.opened)
	}
	if !c.open || cause.Code == ErrTimeout {
		c.node.shunnedUntil = time.Now().Add(shunFor)
	}
	calls := append(c.sent, c.unsent...)
	c.sent, c.unsent = nil, nil
	for _, call := range calls {
		call.queue.lost(call, cause)
	}
}

func (c *connection) run(life context.Context, greetBy time.Time) {
	defer c.client.running.Done()
	cause := c.serve(life, greetBy)
	c.client.mutex.Lock()
	defer c.client.mutex.Unlock()
	c.end(cause)
}

func (c *connection) serve(life context.Context, greetBy time.Time) *Error {
	address := c.node.address
	network, target := "tcp", address
	// An HTTP server hangs up on a request, or waits in silence for the end of a line.
	hint := "; check that this is the server's --port, not its --http-port"
	if strings.HasPrefix(address, unixPrefix) {
		network, target, hint = "unix", strings.TrimPrefix(address, unixPrefix), ""
	}
	socket, err := (&net.Dialer{Deadline: greetBy}).DialContext(life, network, target)
	if err != nil {
		return failure(ErrUnreachable, err, "cannot connect to %s: %v", address, err)
	}
	c.client.running.Add(2)
	go func() {
		defer c.client.running.Done()
		<-life.Done()
		socket.Close()
	}()
	go c.write(life, socket)

	input := &watchedReader{Reader: socket}
	decoder := msgpack.NewDecoder(bufio.NewReaderSize(input, bufferSize))
	err = socket.SetReadDeadline(greetBy)
	greeted := false
	for err == nil {
		var reply reply
		if reply, err = readReply(decoder); err != nil || reply.ignored {
			continue
		}
		if cause := c.take(reply); cause != nil {
			return cause
		}
		if !greeted {
			greeted, err = true, socket.SetReadDeadline(time.Time{})
		}
	}
	switch {
	case input.err == nil && !errors.Is(err, net.ErrClosed):
		return failure(ErrBadReply, err, "%s does not speak Carom's protocol: %v", address, err)
	case greeted:
		return failure(ErrDisconnected, err, "lost the connection to %s: %v", address, err)
	default:
		return failure(ErrUnreachable, err, "cannot connect to %s: %v%s", address, err, hint)
	}
}

// write sends nothing behind the greeting, so that a failure to open leaves no write in doubt.
// It ignores errors: reading finds them too, after whatever the server said about their cause.
func (c *connection) write(life context.Context, socket net.Conn) {
	defer c.client.running.Done()
	output := bufio.NewWriterSize(socket, bufferSize)
	header := []byte{msgpcode.FixedArrayLow | 4, kindRequest, msgpcode.Uint32, 0, 0, 0, 0}
	output.Write(header)
	output.Write(c.client.greeting)
	output.Flush()
	<-c.opened
	for {
		select {
		case <-life.Done():
			return
		case <-c.hasOutput:
		}
		first, messages := c.takeUnsent()
		for i, message := range messages {
			binary.BigEndian.PutUint32(header[3:], first+uint32(i))
			output.Write(header)
			output.Write(message)
		}
		output.Flush()
	}
}

// takeUnsent gives the next messages and the id of the first. From here on they may have run.
func (c *connection) takeUnsent() (first uint32, messages [][]byte) {
	c.client.mutex.Lock()
	defer c.client.mutex.Unlock()
	if len(c.sent) == 0 {
		c.silentSince = time.Now()
	}
	first, calls := c.lastID+1, c.unsent
	c.unsent = nil
	for _, call := range calls {
		if err := call.ctx.Err(); err != nil {
			call.fail(contextFailure(err))
		}
		if call.settled {
			call.queue.landed(call)
			continue
		}
		c.lastID++
		call.id, call.written = c.lastID, true
		c.sent = append(c.sent, call)
		messages = append(messages, call.message)
	}
	return first, messages
}

// take hands a reply to its call. It returns the reason, if the connection is now at an end.
func (c *connection) take(reply reply) *Error {
	c.client.mutex.Lock()
	defer c.client.mutex.Unlock()
	c.silentSince = time.Now()
	switch {
	case c.cause != nil:
		return c.cause
	case !c.open && reply.err != nil:
		return reply.err
	case !c.open && reply.id == 0:
		c.open, c.node.shunnedUntil = true, time.Time{}
		close(c.opened)
		return nil
	case len(c.sent) == 0 && !reply.hasID:
		return c.closedAfter(reply.err)
	case len(c.sent) == 0 || reply.hasID && reply.id != c.sent[0].id:
		return failure(ErrBadReply, nil, "%s answered what was not asked", c.node.address)
	}
	oldest := c.sent[0]
	c.sent[0], c.sent = nil, c.sent[1:]
	oldest.queue.answered(oldest, reply.err, reply.result)
	if !reply.hasID {
		// Such an error is about the oldest request, and the server reads nothing after that.
		for _, unread := range c.sent {
			unread.written = false
		}
	}
	// After some too_large errors the server closes, which would leave the next write in doubt.
	if !reply.hasID || reply.err != nil && reply.err.Code == ErrTooLarge && len(c.sent) == 0 {
		c.end(c.closedAfter(reply.err))
	}
	return c.cause
}

func (c *connection) closedAfter(err *Error) *Error {
	return failure(ErrDisconnected, nil, "the connection to %s ended after an error: %s",
		c.node.address, err.Message)
}

type reply struct {
	ignored bool // A notice that this client has no use for.
	hasID   bool
	id      uint32
	err     *Error
	result  []byte
}

func readReply(decoder *msgpack.Decoder) (reply reply, err error) {
	if code, err := decoder.PeekCode(); err != nil || !msgpcode.IsFixedArray(code) {
		if err == nil {
			err = errors.New("a message is no array")
		}
		return reply, err
	}
	message, err := decoder.DecodeRaw()
	if err != nil {
		return reply, err
	}
	r := newReader(message, 0)
	switch size, kind := r.arrayLen(), r.integer(); {
	case size == 4 && kind == kindResponse:
		reply.hasID, reply.id, reply.err = true, r.u32(), readError(r)
		reply.result = message[r.offset():]
	case size == 3 && kind == kindNotification:
		if r.string() == "error" && r.arrayLen() > 0 {
			reply.err = readError(r)
		}
		reply.ignored = reply.err == nil
	default:
		r.fail(errors.New("a message is neither a response nor a notification"))
	}
	return reply, r.err
}

// watchedReader tells a socket's failure from bytes that cannot be decoded.
type watchedReader struct {
	io.Reader
	err error
}

func (w *watchedReader) Read(into []byte) (n int, err error) {
	n, w.err = w.Reader.Read(into)
	return n, w.err
}
