package carom

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// writer encodes arguments for a world of dims dimensions. It keeps its first error.
type writer struct {
	buffer  bytes.Buffer
	encoder *msgpack.Encoder
	dims    int
	lastKey string
	err     error
}

func newWriter(dims int) *writer {
	w := &writer{dims: dims}
	w.encoder = msgpack.NewEncoder(&w.buffer)
	w.encoder.UseCompactInts(true)
	w.encoder.SetSortMapKeys(true)
	return w
}

func (w *writer) check(err error) {
	if err != nil && w.err == nil {
		w.err = fmt.Errorf("%s: %w", w.lastKey, err)
	}
}

// openMap starts a map that key adds to, and returns where its count is.
func (w *writer) openMap() int {
	w.buffer.Write([]byte{msgpcode.Map16, 0, 0})
	return w.buffer.Len() - 2
}

func (w *writer) key(countAt int, name string) {
	count := w.buffer.Bytes()[countAt:]
	binary.BigEndian.PutUint16(count, binary.BigEndian.Uint16(count)+1)
	w.lastKey = name
	w.string(name)
}

func (w *writer) arrayLen(n int)    { w.check(w.encoder.EncodeArrayLen(n)) }
func (w *writer) bool(v bool)       { w.check(w.encoder.EncodeBool(v)) }
func (w *writer) string(v string)   { w.check(w.encoder.EncodeString(v)) }
func (w *writer) u32(v uint32)      { w.check(w.encoder.EncodeUint(uint64(v))) }
func (w *writer) integer(v int64)   { w.check(w.encoder.EncodeInt(v)) }
func (w *writer) real(v float32)    { w.check(w.encoder.EncodeFloat32(v)) }
func (w *writer) double(v float64)  { w.check(w.encoder.EncodeFloat64(v)) }
func (w *writer) any(v interface{}) { w.check(w.encoder.Encode(v)) }
func (w *writer) quat(v Quat)       { writeEach(w, v[:], w.real) }
func (w *writer) scale(v Vec)       { writeEach(w, v[:w.dims], w.real) }
func (w *writer) vec(v Vec)         { writeEach(w, axes(w, v[:], w.dims), w.real) }
func (w *writer) vec2(v Vec)        { writeEach(w, axes(w, v[:], 2), w.real) }
func (w *writer) uvec(v UVec)       { writeEach(w, axes(w, v[:], w.dims), w.u32) }
func (w *writer) uvec2(v UVec)      { writeEach(w, axes(w, v[:], 2), w.u32) }
func (w *writer) box(v AABB)        { writeEach(w, []Vec{v.Min, v.Max}, w.vec) }
func (w *writer) points(v []Vec)    { w.vecColumn(v) }
func (w *writer) rings(v [][]Vec) {
	writeEach(w, v, func(ring []Vec) { writeEach(w, ring, w.vec) })
}

func (w *writer) shape(v Shape) { v.writeShape(w) }

func (w *writer) bytes(v []byte) {
	w.check(w.encoder.EncodeBytesLen(len(v)))
	w.buffer.Write(v)
}

func writeEach[T any](w *writer, items []T, write func(T)) {
	w.arrayLen(len(items))
	for _, item := range items {
		write(item)
	}
}

// axes refuses a z that would be dropped.
func axes[T float32 | uint32](w *writer, v []T, dims int) []T {
	if dims == 2 && v[2] != 0 {
		w.check(fmt.Errorf("z must be 0 in 2D, got %v; a 3D world needs World3D", v[2]))
	}
	return v[:dims]
}

// column is the part of a column's bytes that is still to be written or read.
type column []byte

func (c *column) putU32(v uint32) {
	binary.LittleEndian.PutUint32(*c, v)
	*c = (*c)[4:]
}

func (c *column) putReals(values ...float32) {
	for _, v := range values {
		c.putU32(math.Float32bits(v))
	}
}

func (w *writer) openColumn(words int) column {
	w.check(w.encoder.EncodeBytesLen(4 * words))
	start := w.buffer.Len()
	w.buffer.Write(make([]byte, 4*words))
	return w.buffer.Bytes()[start:]
}

func (w *writer) u32Column(values []uint32) {
	c := w.openColumn(len(values))
	for _, v := range values {
		c.putU32(v)
	}
}

func (w *writer) realColumn(values []float32) {
	c := w.openColumn(len(values))
	c.putReals(values...)
}

func (w *writer) vecColumn(values []Vec) {
	c := w.openColumn(len(values) * w.dims)
	for i := range values {
		c.putReals(axes(w, values[i][:], w.dims)...)
	}
}

func (w *writer) quatColumn(values []Quat) {
	c := w.openColumn(len(values) * 4)
	for i := range values {
		c.putReals(values[i][:]...)
	}
}

func (w *writer) boxColumn(values []AABB) {
	c := w.openColumn(len(values) * 2 * w.dims)
	for i := range values {
		c.putReals(axes(w, values[i].Min[:], w.dims)...)
		c.putReals(axes(w, values[i].Max[:], w.dims)...)
	}
}

func (w *writer) ballColumn(values []Ball) {
	c := w.openColumn(len(values) * (w.dims + 1))
	for i := range values {
		c.putReals(axes(w, values[i].Center[:], w.dims)...)
		c.putReals(values[i].Radius)
	}
}
