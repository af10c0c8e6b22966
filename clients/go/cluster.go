package carom

import (
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	defaultPort = "7733"
	unixPrefix  = "unix:"
	shunFor     = time.Second
	loadsLast   = 5 * time.Second
	mostOwners  = 1 << 18
)

var hostAndPort = regexp.MustCompile(`^(?:\[([^\[\]\s]+)\]|([^\[\]:/\s]+))(?::(\d+))?$`)

type node struct {
	address      string
	connection   *connection
	shunnedUntil time.Time
}

func (n *node) shunned() bool { return time.Now().Before(n.shunnedUntil) }

// cluster is the known nodes, which of them has each world, and where a new one should go.
type cluster struct {
	nodes  []*node
	named  []*node // The first of nodes: those that the caller gave.
	home   *node   // Among named.
	owners map[string]*node

	loads        map[*node]float64
	loadPerWorld float64
	loadsExpire  time.Time
}

// add gives the node at an address, or nil if that is malformed.
func (c *cluster) add(address string) *node {
	if !strings.HasPrefix(address, unixPrefix) || address == unixPrefix {
		parts := hostAndPort.FindStringSubmatch(address)
		if parts == nil {
			return nil
		}
		if parts[3] == "" {
			parts[3] = defaultPort
		}
		if port, err := strconv.ParseUint(parts[3], 10, 16); err != nil || port == 0 {
			return nil
		}
		address = net.JoinHostPort(parts[1]+parts[2], parts[3])
	}
	for _, known := range c.nodes {
		if known.address == address {
			return known
		}
	}
	c.nodes = append(c.nodes, &node{address: address})
	return c.nodes[len(c.nodes)-1]
}

// advertised is add for an address from a server, which may not send the token to a local socket.
func (c *cluster) advertised(address string) *node {
	if strings.HasPrefix(address, unixPrefix) {
		return nil
	}
	return c.add(address)
}

// route is the best guess at where to ask about a world, or about none.
func (c *cluster) route(world string) *node {
	if len(c.nodes) == 1 {
		return c.home
	}
	if owner := c.owners[world]; owner != nil && !owner.shunned() {
		return owner
	}
	if c.home.shunned() {
		c.home = next(c.named, c.home)
	}
	return c.home
}

func (c *cluster) remember(world string, owner *node) {
	if world == noWorld || len(c.nodes) == 1 {
		return
	}
	if c.owners == nil || len(c.owners) >= mostOwners {
		c.owners = map[string]*node{}
	}
	c.owners[world] = owner
}

// after gives another node to ask. Server methods stay with the named ones.
func (c *cluster) after(world string, failed *node) *node {
	if world == noWorld {
		return next(c.named, failed)
	}
	return next(c.nodes, failed)
}

// next takes the nodes in turn, and passes over those that are shunned unless all are.
func next(nodes []*node, after *node) *node {
	at := 0
	for nodes[at] != after {
		at++
	}
	for step := 1; step <= len(nodes); step++ {
		if candidate := nodes[(at+step)%len(nodes)]; !candidate.shunned() {
			return candidate
		}
	}
	return nodes[(at+1)%len(nodes)]
}

func (c *cluster) noteLoads(reports []NodeInfo) {
	c.loads, c.loadsExpire = map[*node]float64{}, time.Now().Add(loadsLast)
	// A lone server leaves no choice, and may not know the address that reaches it.
	if len(reports) < 2 {
		return
	}
	var load, worlds float64
	for _, report := range reports {
		load += report.Load
		worlds += float64(report.Worlds)
	}
	c.loadPerWorld = load / (worlds + 1)
	for _, report := range reports {
		if load == 0 {
			report.Load, c.loadPerWorld = float64(report.Worlds), 1
		}
		if n := c.advertised(report.Address); n != nil && !report.Draining {
			c.loads[n] = report.Load
		}
	}
}

// place counts the world toward its node's load, so that a burst of new ones spreads out.
func (c *cluster) place(world string) {
	var lightest *node
	for _, n := range c.nodes {
		load, usable := c.loads[n]
		if usable && !n.shunned() && (lightest == nil || load < c.loads[lightest]) {
			lightest = n
		}
	}
	if lightest != nil {
		c.loads[lightest] += c.loadPerWorld
		c.remember(world, lightest)
	}
}
