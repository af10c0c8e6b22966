package carom

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// reader decodes one whole value from a world of dims dimensions. It keeps its first error.
type reader struct {
	data    []byte
	rest    bytes.Reader
	decoder *msgpack.Decoder
	dims    int
	err     error
}

func newReader(data []byte, dims int) *reader {
	r := &reader{data: data, dims: dims}
	r.rest.Reset(data)
	r.decoder = msgpack.NewDecoder(&r.rest)
	return r
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func take[T any](r *reader, decode func() (T, error)) T {
	value, err := decode()
	r.fail(err)
	return value
}

// length bounds a count by the bytes that are left, so a wrong one cannot exhaust memory.
func (r *reader) length(decode func() (int, error)) int {
	n := take(r, decode)
	if n > r.rest.Len() {
		r.fail(io.ErrUnexpectedEOF)
	}
	if n < 0 || r.err != nil {
		return 0
	}
	return n
}

func (r *reader) offset() int     { return len(r.data) - r.rest.Len() }
func (r *reader) skip()           { r.fail(r.decoder.Skip()) }
func (r *reader) mapLen() int     { return r.length(r.decoder.DecodeMapLen) }
func (r *reader) arrayLen() int   { return r.length(r.decoder.DecodeArrayLen) }
func (r *reader) bool() bool      { return take(r, r.decoder.DecodeBool) }
func (r *reader) string() string  { return take(r, r.decoder.DecodeString) }
func (r *reader) u32() uint32     { return take(r, r.decoder.DecodeUint32) }
func (r *reader) integer() int64  { return take(r, r.decoder.DecodeInt64) }
func (r *reader) double() float64 { return take(r, r.decoder.DecodeFloat64) }
func (r *reader) real() float32   { return float32(r.double()) }
func (r *reader) any() Data       { return append(Data(nil), r.raw()...) }
func (r *reader) points() []Vec   { return readEach(r, r.vec) }
func (r *reader) rings() [][]Vec  { return readEach(r, r.points) }
func (r *reader) quat() (v Quat)  { readFixed(r, v[:], r.real); return }
func (r *reader) vec() (v Vec)    { readFixed(r, v[:r.dims], r.real); return }
func (r *reader) vec2() (v Vec)   { readFixed(r, v[:2], r.real); return }
func (r *reader) uvec() (v UVec)  { readFixed(r, v[:r.dims], r.u32); return }
func (r *reader) uvec2() (v UVec) { readFixed(r, v[:2], r.u32); return }

func (r *reader) skipNil() bool {
	isNil := take(r, r.decoder.PeekCode) == msgpcode.Nil
	if isNil {
		r.skip()
	}
	return isNil
}

func (r *reader) raw() []byte {
	start := r.offset()
	r.skip()
	return r.data[start:r.offset()]
}

// bytes gives a bin or a str in place.
func (r *reader) bytes() []byte {
	size := r.length(r.decoder.DecodeBytesLen)
	start := r.offset()
	_, err := r.rest.Seek(int64(size), io.SeekCurrent)
	r.fail(err)
	return r.data[start : start+size]
}

func (r *reader) box() AABB {
	var corners [2]Vec
	readFixed(r, corners[:], r.vec)
	return AABB{corners[0], corners[1]}
}

func (r *reader) scale() Vec {
	if msgpcode.IsFixedArray(take(r, r.decoder.PeekCode)) {
		return r.vec()
	}
	return Uniform(r.real())
}

// shape looks ahead for the type, which may be any of the keys.
func (r *reader) shape() Shape {
	ahead := newReader(r.data[r.offset():], r.dims)
	keys := ahead.mapLen()
	for n := keys; n > 0 && ahead.err == nil; n-- {
		if ahead.string() != "type" {
			ahead.skip()
		} else if keys > 1 {
			return readShape(r, ahead.string())
		} else {
			r.skip()
			return ShapeType(ahead.string())
		}
	}
	return readShape(r, "")
}

func readEach[T any](r *reader, read func() T) []T {
	items := make([]T, r.arrayLen())
	for i := range items {
		items[i] = read()
	}
	return items
}

func readFixed[T any](r *reader, items []T, read func() T) {
	if n := r.arrayLen(); n != len(items) {
		r.fail(fmt.Errorf("got %d numbers for %d; a 2D world needs World, and a 3D one World3D",
			n, len(items)))
		return
	}
	for i := range items {
		items[i] = read()
	}
}

func readOptional[T any](r *reader, read func() T) *T {
	if r.skipNil() {
		return nil
	}
	value := read()
	return &value
}

func (c *column) u32() uint32 {
	v := binary.LittleEndian.Uint32(*c)
	*c = (*c)[4:]
	return v
}

func (c *column) reals(into []float32) {
	for i := range into {
		into[i] = math.Float32frombits(c.u32())
	}
}

// openColumn gives a column and its number of rows.
func (r *reader) openColumn(wordsPerRow int) (column, int) {
	c := r.bytes()
	if len(c)%(4*wordsPerRow) != 0 {
		r.fail(fmt.Errorf("a column of %d bytes has no rows of %d numbers", len(c), wordsPerRow))
	}
	return c, len(c) / (4 * wordsPerRow)
}

func (r *reader) u32Column() []uint32 {
	c, n := r.openColumn(1)
	rows := make([]uint32, n)
	for i := range rows {
		rows[i] = c.u32()
	}
	return rows
}

func (r *reader) pairColumn() []Pair {
	c, n := r.openColumn(2)
	rows := make([]Pair, n)
	for i := range rows {
		rows[i] = Pair{c.u32(), c.u32()}
	}
	return rows
}

func (r *reader) realColumn() []float32 {
	c, n := r.openColumn(1)
	rows := make([]float32, n)
	c.reals(rows)
	return rows
}

func (r *reader) vecColumn() []Vec {
	c, n := r.openColumn(r.dims)
	rows := make([]Vec, n)
	for i := range rows {
		c.reals(rows[i][:r.dims])
	}
	return rows
}

func (r *reader) quatColumn() []Quat {
	c, n := r.openColumn(4)
	rows := make([]Quat, n)
	for i := range rows {
		c.reals(rows[i][:])
	}
	return rows
}

// requireDims fails on a key that only a world of other dimensions has.
func (r *reader) requireDims(dims int) {
	if dims != r.dims {
		r.fail(fmt.Errorf("the world is %dD; a 2D world needs World, and a 3D one World3D", dims))
	}
}
