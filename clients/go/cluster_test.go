package carom_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "carom"
)

func freeURL() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return "http://" + listener.Addr().String()
}

func until(t *testing.T, what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// startEtcd runs one until the test ends, and gives its URL.
func startEtcd(t *testing.T) string {
	url, peer := freeURL(), freeURL()
	etcd := exec.Command("etcd", "--data-dir", t.TempDir(),
		"--listen-client-urls", url, "--advertise-client-urls", url,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer,
		"--initial-cluster", "default="+peer, "--heartbeat-interval", "20", "--election-timeout", "200")
	if err := etcd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		etcd.Process.Kill()
		etcd.Wait()
	})
	until(t, "etcd", func() bool {
		reply, err := http.Get(url + "/health")
		if err != nil {
			return false
		}
		defer reply.Body.Close()
		text, _ := io.ReadAll(reply.Body)
		return strings.Contains(string(text), "true")
	})
	return url
}

// play ticks until told to stop, and then thrice more. A lost or repeated batch fails its IfTick.
func play(t *testing.T, w *World, stop *atomic.Bool) {
	for tick, left := int64(0), 3; left > 0; tick++ {
		batch := w.Batch()
		batch.Tick()
		if err := batch.Run(ctx, &BatchOptions{IfTick: &tick}); err != nil {
			t.Errorf("%s, tick %d: %v", w.Name(), tick, err)
			return
		}
		if stop.Load() {
			left--
		}
	}
}

func TestWorldsTickOnThroughAMigrationAndADrain(t *testing.T) {
	etcd := startEtcd(t)
	var addresses []string
	var nodes []*Client
	for i, name := range []string{"a", "b", "c"} {
		addresses = append(addresses, serve(t, "--etcd", etcd, "--node-name", name))
		nodes = append(nodes, connect(t, addresses[i], ""))
	}
	client := connect(t, strings.Join(addresses, ","), "")
	until(t, "three nodes", func() bool {
		live, _ := client.Nodes(ctx)
		return len(live) == 3
	})
	var worlds []*World
	for i := 0; i < 6; i++ {
		worlds = append(worlds, client.World(fmt.Sprint("w", i)))
		must(worlds[i].Create(ctx, nil))
	}
	held := func(node int) []string { return must(nodes[node].Worlds(ctx)) }
	onA, onB := held(0), held(1)
	if len(onA) == 0 || len(onB) == 0 || len(held(2)) == 0 {
		t.Fatalf("the worlds did not spread: a has %v, and b has %v", onA, onB)
	}

	var stop atomic.Bool
	var playing sync.WaitGroup
	for _, w := range worlds {
		playing.Add(1)
		go func(w *World) {
			defer playing.Done()
			play(t, w, &stop)
		}(w)
	}
	// Another client does this, so the players learn of it only from `moved`.
	must(nodes[0].World(onB[0]).Migrate(ctx, "a"))
	equal(t, must(nodes[0].Drain(ctx)), int64(len(onA)+1))
	stop.Store(true)
	playing.Wait()
	equal(t, []int{len(held(0)), len(held(1)) + len(held(2))}, []int{0, 6})
}
