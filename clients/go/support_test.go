package carom_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"
	"time"

	"carom"
)

var ctx = context.Background()

// serve runs a real server until the test ends, and gives its address.
func serve(t *testing.T, flags ...string) string {
	bin := os.Getenv("CAROM_BIN")
	if bin == "" {
		bin = "../../build/bin"
	}
	server := exec.Command(filepath.Join(bin, "carom-server"), append([]string{"--port", "0"}, flags...)...)
	log := must(server.StderrPipe())
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		server.Process.Kill()
		server.Wait()
	})
	listening := regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)`)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := listening.FindStringSubmatch(lines.Text()); found != nil {
			go io.Copy(io.Discard, log)
			return found[1]
		}
	}
	t.Fatal("carom-server ended before it listened")
	return ""
}

func connect(t *testing.T, address, token string) *carom.Client {
	client := must(carom.Connect(ctx, address, &carom.Options{Token: token, Timeout: time.Minute}))
	t.Cleanup(func() { client.Close() })
	return client
}

func served(t *testing.T, flags ...string) *carom.Client {
	address := serve(t, flags...)
	return connect(t, address, "")
}

// scene has a wall, 1, whose face is at x = 9, and a ball, 2, at the origin.
func scene(world *carom.World, z float32) *carom.World {
	must(world.Create(ctx, &carom.CreateOptions{History: carom.Uint32(4)}))
	must(world.InsertMany(ctx, []carom.Body{
		{ID: 1, Shape: carom.Box{Half: carom.Vec{1, 5, z}}, Pos: carom.Vec{10}, Static: true},
		{ID: 2, Shape: carom.Sphere{Radius: 1}},
	}, nil))
	return world
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func fails(t *testing.T, err error, code carom.Code, inDoubt bool) {
	t.Helper()
	var failure *carom.Error
	if !errors.Is(err, code) || !errors.As(err, &failure) || failure.OutcomeUnknown != inDoubt {
		t.Errorf("got %v, want %s with OutcomeUnknown %v", err, code, inDoubt)
	}
}
