// This client's driver for tests/conformance, whose README says what a driver does.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"carom"
)

var ctx = context.Background()

// outcome waits for a call, and gives the id in its result.
type outcome func() (uint32, error)

func reading[T any](op *carom.Pending[T], idIn func(T) uint32) outcome {
	return func() (uint32, error) {
		result, err := op.Result()
		if err != nil {
			return 0, err
		}
		return idIn(result), nil
	}
}

func add(ops *carom.Ops, kind string, id uint32) outcome {
	switch kind {
	case "query":
		op := ops.Query(&carom.QueryOptions{ID: &id})
		return reading(op, func(ids []uint32) uint32 { return ids[0] })
	case "remove":
		return reading(ops.Remove(id), func(n int64) uint32 { return uint32(n) })
	default:
		options := &carom.SweepManyOptions{Apply: kind == "apply"}
		op := ops.SweepMany([]uint32{id}, []carom.Vec{{1, 0}}, options)
		return reading(op, func(hits carom.SweepHits) uint32 { return hits.IDs[0] })
	}
}

func start(world *carom.World, kind string, id uint32) outcome {
	switch {
	case kind == "create" || kind == "copy":
		options := &carom.CreateOptions{History: &id}
		if kind == "copy" {
			options.From = "level"
		}
		_, err := world.Create(ctx, options)
		return func() (uint32, error) { return id, err }
	case strings.HasPrefix(kind, "batch:"):
		batch := world.Batch()
		defer batch.Start(ctx, nil)
		return add(&batch.Ops, strings.TrimPrefix(kind, "batch:"), id)
	default:
		return add(world.Pipeline(ctx), kind, id)
	}
}

func describe(success any, err error) any {
	var failure *carom.Error
	switch {
	case !errors.As(err, &failure):
		return success
	case failure.OutcomeUnknown:
		return string(failure.Code) + "?"
	default:
		return string(failure.Code)
	}
}

func number(word string) uint32 {
	n, _ := strconv.ParseUint(word, 10, 32)
	return uint32(n)
}

func main() {
	var client *carom.Client
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		if words[0] == "connect" {
			if client != nil {
				client.Close()
			}
			var err error
			client, err = carom.Connect(ctx, words[1], &carom.Options{
				Timeout: time.Duration(number(words[2])) * time.Millisecond,
				Token:   append(words, "")[3],
			})
			fmt.Println(describe("ok", err))
			continue
		}
		var outcomes []outcome
		for ; len(words) > 0; words = words[3:] {
			outcomes = append(outcomes, start(client.World(words[1]), words[0], number(words[2])))
		}
		for _, wait := range outcomes {
			fmt.Print(describe(wait()), " ")
		}
		fmt.Println()
	}
}
