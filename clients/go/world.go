package carom

import (
	"context"
	"time"
)

// World is a handle on a world, whether or not that exists. Its calls wait for their answers.
type World struct {
	client *Client
	name   string
	dims   int
}

// World gives a handle on a 2D world, and asks the server nothing.
func (c *Client) World(name string) *World { return &World{c, name, 2} }

// World3D gives a handle on a 3D world, and asks the server nothing.
func (c *Client) World3D(name string) *World { return &World{c, name, 3} }

// Name is the world's name on the server.
func (w *World) Name() string { return w.name }

// Pipeline gives ops that are each sent at once as a request, without waiting for the one before.
// They run in the order made, and ctx limits them all.
func (w *World) Pipeline(ctx context.Context) *Ops { return &Ops{world: w, ctx: ctx} }

// place chooses the node for a new world: its original's, or else a light one. A question that
// fails leaves the choice to chance, and the request that follows reports the trouble.
func (w *World) place(ctx context.Context, original string) {
	c := w.client
	c.mutex.Lock()
	choice, known := len(c.cluster.nodes) > 1, c.cluster.owners[w.name] != nil
	c.mutex.Unlock()
	switch {
	case !choice:
	case original != "":
		_, _ = c.World(original).Stats(ctx)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.cluster.remember(w.name, c.cluster.route(original))
	case !known && c.askingLoads.take(ctx) == nil:
		defer c.askingLoads.release()
		stale := !time.Now().Before(c.cluster.loadsExpire)
		var reports []NodeInfo
		if stale {
			reports, _ = c.Nodes(ctx)
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if stale && ctx.Err() == nil {
			c.cluster.noteLoads(reports)
		}
		c.cluster.place(w.name)
	}
}
