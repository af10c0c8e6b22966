package carom_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "carom"
)

func TestManyGoroutinesKeepTheirOrder(t *testing.T) {
	client := served(t)
	var running sync.WaitGroup
	for id := uint32(0); id < 16; id++ {
		running.Add(1)
		go func(id uint32) {
			defer running.Done()
			w := client.World(fmt.Sprint(id % 4))
			must(w.Create(ctx, &CreateOptions{IfMissing: true}))
			must(w.Insert(ctx, Body{ID: id}, nil))
			calls := w.Pipeline(ctx)
			var seen []*Pending[StoredBody]
			for x := float32(0); x < 100; x++ {
				calls.Move(id, &MoveOptions{Pos: &Vec{x}})
				seen = append(seen, calls.Get(id, nil))
			}
			for x, body := range seen {
				equal(t, must(body.Result()).Pos, Vec{float32(x)})
			}
		}(id)
	}
	running.Wait()
}

func TestTokensOverAUnixSocket(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	equal(t, os.WriteFile(path+".token", []byte("secret"), 0o600), nil)
	serve(t, "--unix", path, "--token-file", path+".token")
	fails(t, errOf(Connect(ctx, "unix:"+path, nil)), ErrUnauthorized, false)
	equal(t, must(connect(t, "unix:"+path, "secret").Ping(ctx)), "pong")
}

func TestABadAddressIsNamed(t *testing.T) {
	for _, address := range []string{"a:b", "a:0", "a:65536", "unix:", "tcp://a", "::1", ","} {
		fails(t, errOf(Connect(ctx, address, nil)), ErrBadArgs, false)
	}
}

func TestDrainNeedsOneAddress(t *testing.T) {
	first := serve(t)
	second := serve(t)
	err := errOf(connect(t, first+", "+second, "").Drain(ctx))
	fails(t, err, ErrBadArgs, false)
	equal(t, strings.Contains(err.Error(), "one node"), true)
}

// relay passes bytes to a server, and asks keep whether to pass each piece of its replies back.
// A connection ends where it says no.
func relay(t *testing.T, server string, keep func(piece []byte) bool) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	pass := func(near, far net.Conn) {
		defer near.Close()
		defer far.Close()
		go io.Copy(far, near)
		for buffer := make([]byte, 1<<16); ; {
			n, err := far.Read(buffer)
			if err != nil || !keep(buffer[:n]) {
				return
			}
			near.Write(buffer[:n])
		}
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go pass(near, must(net.Dial("tcp", server)))
		}
	}()
	return listener.Addr().String()
}

func TestContextsAndClosing(t *testing.T) {
	address := serve(t)
	held, release := make(chan bool), make(chan bool)
	client := connect(t, relay(t, address, func(piece []byte) bool {
		if strings.Contains(string(piece), "crossed") {
			held <- true
			return <-release
		}
		return true
	}), "")
	w := scene(client.World("w"), 0)

	brief, cancel := context.WithCancel(ctx)
	tick := w.Pipeline(brief).Tick()
	<-held
	cancel()
	fails(t, errOf(tick.Result()), ErrCanceled, true)
	equal(t, errors.Is(errOf(tick.Result()), context.Canceled), true)
	fails(t, errOf(w.Remove(brief, 1)), ErrCanceled, false)
	release <- true
	equal(t, must(w.Stats(ctx)).Bodies, 2)

	tick = w.Pipeline(ctx).Tick()
	<-held
	client.Close()
	release <- false
	fails(t, errOf(tick.Result()), ErrClosed, true)
	fails(t, errOf(w.Stats(ctx)), ErrClosed, false)
}

func TestADumpThatIsCutOffStartsOver(t *testing.T) {
	address := serve(t, "--max-message", "65536")
	w := scene(connect(t, address, "").World("w"), 0)
	for id := uint32(10); id < 210; id++ {
		must(w.Insert(ctx, Body{ID: id, Data: make([]byte, 1000)}, nil))
	}
	var mutex sync.Mutex
	passed, cuts := 0, 0
	cutting := relay(t, address, func(piece []byte) bool {
		mutex.Lock()
		defer mutex.Unlock()
		if passed += len(piece); passed < 100000 || cuts > 0 {
			return true
		}
		cuts++
		return false
	})
	equal(t, must(connect(t, cutting, "").World("w").Dump(ctx, nil)), must(w.Dump(ctx, nil)))
	mutex.Lock()
	defer mutex.Unlock()
	equal(t, cuts, 1)
}
