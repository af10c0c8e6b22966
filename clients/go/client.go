// Package carom is a client for Carom, a collision query server for games.
//
// A Client and its worlds may be used from many goroutines, whose calls share one connection to
// each node. Options may be nil, and an option at its zero value is left to the server's default.
package carom

import (
	"context"
	"strings"
	"sync"
	"time"
)

const (
	defaultAddress = "127.0.0.1:" + defaultPort
	defaultTimeout = 10 * time.Second
)

// Options are the settings of a Client.
type Options struct {
	// Token is given on every new connection.
	Token string
	// Timeout limits each call, retries included, as its context also may. The default is ten
	// seconds, and a negative one is no limit.
	Timeout time.Duration
}

// Client talks to a server, or to the nodes of a cluster. It reconnects by itself.
type Client struct {
	token    string
	greeting []byte
	timeout  time.Duration

	running      sync.WaitGroup // The connections' goroutines.
	askingLoads  turn
	transferring turn // A connection holds one unfinished dump or restore.

	mutex   sync.Mutex
	cluster cluster
	queues  map[string]*queue // Only those that have calls.
	closed  bool
}

// Connect connects to the first address that answers. An address is host, host:port, [ipv6]:port
// or unix:PATH; several have commas between them, and none means 127.0.0.1:7733. The context
// limits only the connecting.
func Connect(ctx context.Context, address string, options *Options) (*Client, error) {
	c := &Client{timeout: defaultTimeout, queues: map[string]*queue{},
		askingLoads: make(turn, 1), transferring: make(turn, 1)}
	if options != nil {
		c.token = options.Token
		if options.Timeout != 0 {
			c.timeout = options.Timeout
		}
	}
	c.greeting = encode(helloRequest(c.token), nil).buffer.Bytes()
	if address == "" {
		address = defaultAddress
	}
	for _, each := range strings.Split(address, ",") {
		if c.cluster.add(strings.TrimSpace(each)) == nil {
			return nil, failure(ErrBadArgs, nil,
				"an address is host, host:port, [ipv6]:port or unix:PATH, got %q", each)
		}
	}
	c.cluster.named = c.cluster.nodes
	if err := c.greet(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Client) greet(ctx context.Context) (err *Error) {
	for _, n := range c.cluster.named {
		c.mutex.Lock()
		c.cluster.home = n
		connection := c.connectionTo(n)
		c.mutex.Unlock()
		select {
		case <-ctx.Done():
			return contextFailure(ctx.Err())
		case <-connection.opened:
		}
		if connection.open {
			return nil
		}
		if err = connection.cause; err.Code == ErrUnauthorized {
			break
		}
	}
	return err
}

// Close fails the calls that have no answer yet, and disconnects. Its error is always nil.
func (c *Client) Close() error {
	closed := failure(ErrClosed, nil, "the client is closed")
	c.mutex.Lock()
	c.closed = true
	for _, q := range c.queues {
		for _, held := range append(q.setBack, q.waiting...) {
			held.fail(closed)
		}
	}
	for _, n := range c.cluster.nodes {
		if n.connection != nil {
			n.connection.end(closed)
		}
	}
	c.mutex.Unlock()
	c.running.Wait()
	return nil
}

// Hello tells which server this is.
func (c *Client) Hello(ctx context.Context) (Greeting, error) {
	return start(ctx, c, nil, helloRequest(c.token), (*reader).greeting).Result()
}

func helloRequest(token string) request {
	return request{"hello", false, func(w *writer, keys int) {
		if token != "" {
			w.key(keys, "token")
			w.string(token)
		}
	}}
}

// submit queues a call, and does no I/O.
func (c *Client) submit(world string, call *call) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case c.closed:
		call.fail(failure(ErrClosed, nil, "the client is closed"))
	case call.method == "drain" && len(c.cluster.named) > 1:
		call.fail(failure(ErrBadArgs, nil, "drain acts on one node: connect to its address alone"))
	default:
		q := c.queues[world]
		if q == nil {
			q = &queue{client: c, world: world, node: c.cluster.route(world)}
			c.queues[world] = q
		}
		q.submit(call)
	}
}

// wait returns once the call is settled, which the end of its context brings about.
func (c *Client) wait(call *call) {
	select {
	case <-call.done:
	case <-call.ctx.Done():
		c.mutex.Lock()
		defer c.mutex.Unlock()
		call.fail(contextFailure(call.ctx.Err()))
	}
}

// turn is a mutex that a context can give up on.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return contextFailure(ctx.Err())
	}
}

func (t turn) release() { <-t }
