package carom

import (
	"context"
	"errors"
)

const (
	largestPiece = 4 << 20
	mostRestarts = 8
)

var errPieces = errors.New("the pieces do not add up")

// DumpOptions are the options of World.Dump.
type DumpOptions struct {
	// History includes the past ticks.
	History bool
}

// RestoreOptions are the options of World.Restore.
type RestoreOptions struct {
	// Durable is, by default, what the dumped world was, if the server can store worlds.
	Durable *bool
}

// Dump gives the world as bytes. It goes in pieces, so the world may be of any size.
func (w *World) Dump(ctx context.Context, options *DumpOptions) ([]byte, error) {
	var dump []byte
	err := w.transfer(ctx, func(offset int) request {
		dump = dump[:offset]
		return request{"dump_chunk", false, func(w *writer, keys int) {
			w.key(keys, "offset")
			w.integer(int64(offset))
			w.key(keys, "history")
			w.bool(options != nil && options.History)
		}}
	}, func(r *reader) (int, bool) {
		piece := r.chunk()
		dump = append(dump, piece.Chunk...)
		if len(piece.Chunk) == 0 || int64(len(dump)) > piece.Size {
			r.fail(errPieces)
		}
		return len(dump), int64(len(dump)) == piece.Size
	})
	if err != nil {
		return nil, err
	}
	return dump, nil
}

// Restore makes the world, which must not exist, from a dump of any size.
func (w *World) Restore(ctx context.Context, dump []byte, options *RestoreOptions) error {
	info, err := w.client.Info(ctx)
	if err != nil {
		return err
	}
	length := largestPiece
	if half := info.MaxMessage / 2; half > 0 && half < largestPiece {
		length = int(half)
	}
	end := 0
	w.place(ctx, "")
	return w.transfer(ctx, func(offset int) request {
		if end = offset + length; end > len(dump) {
			end = len(dump)
		}
		// Only the last piece makes the world.
		return request{"restore_chunk", end == len(dump), func(w *writer, keys int) {
			w.key(keys, "size")
			w.integer(int64(len(dump)))
			w.key(keys, "offset")
			w.integer(int64(offset))
			if options != nil && options.Durable != nil {
				w.key(keys, "durable")
				w.bool(*options.Durable)
			}
			w.key(keys, "chunk")
			w.bytes(dump[offset:end])
		}}
	}, func(r *reader) (int, bool) {
		if r.bool() != (end == len(dump)) {
			r.fail(errPieces)
		}
		return end, end == len(dump)
	})
}

// transfer asks for one piece after another. A transfer lives on one connection, so it starts
// over if a piece is answered on another.
func (w *World) transfer(ctx context.Context, piece func(offset int) request,
	take func(*reader) (next int, finished bool)) error {
	if err := w.client.transferring.take(ctx); err != nil {
		return err
	}
	defer w.client.transferring.release()
	var holder *connection
	for offset, restarts := 0, 0; ; {
		q := piece(offset)
		sent := w.client.send(ctx, w, q)
		w.client.wait(sent)
		if offset == 0 {
			holder = sent.connection
		}
		if sent.connection != holder && (sent.err == nil || sent.err.Code == ErrBadArgs) {
			if restarts++; restarts > mostRestarts {
				return failure(ErrDisconnected, nil, "%s: the connection keeps ending", q.method)
			}
			offset = 0
			continue
		}
		if sent.err != nil {
			return sent.err
		}
		r := newReader(sent.result, w.dims)
		next, finished := take(r)
		if err := r.unreadable(q.method, q.writes); err != nil {
			return err
		}
		if offset = next; finished {
			return nil
		}
	}
}
