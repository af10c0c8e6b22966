package carom

import "github.com/vmihailenco/msgpack/v5"

// None stands for no body, part or material.
const None uint32 = 0xFFFFFFFF

// Vec is x, y and z. In a 2D world z is 0, so Vec{3, 4} will do.
type Vec [3]float32

// UVec counts cells along each axis. In 2D the third is 0.
type UVec [3]uint32

// Quat is a rotation in 3D: x, y, z and w.
type Quat [4]float32

// Pair is two ids.
type Pair [2]uint32

// AABB is a box along the axes.
type AABB struct{ Min, Max Vec }

// Ball is a circle or a sphere in world space.
type Ball struct {
	Center Vec
	Radius float32
}

// Shape is one of this package's shape structs, such as Box or Circle.
type Shape interface{ writeShape(*writer) }

// ShapeType, such as "box", stands for a shape that Get or List was told to leave out.
// The server refuses it as a shape.
type ShapeType string

func (v ShapeType) writeShape(w *writer) {
	w.key(w.openMap(), "type")
	w.string(string(v))
}

// Data is a body's data, still in MessagePack. It is nil if the body has none.
type Data []byte

// Decode stores the data in the value that target points to, as msgpack.Unmarshal does.
// A key must match a field's name, or its msgpack tag, in letter case too.
func (d Data) Decode(target any) error {
	if d == nil {
		return nil
	}
	return msgpack.Unmarshal(d, target)
}

// EncodeMsgpack lets one body's Data be given to another unchanged.
func (d Data) EncodeMsgpack(encoder *msgpack.Encoder) error {
	return msgpack.RawMessage(d).EncodeMsgpack(encoder)
}

// Uniform is a scale that is the same on every axis, in 2D or 3D.
func Uniform(factor float32) Vec { return Vec{factor, factor, factor} }

// Bool fills an option for which false is not the same as leaving it out.
func Bool(value bool) *bool { return &value }

// Uint32 fills an option for which 0 is not the same as leaving it out.
func Uint32(value uint32) *uint32 { return &value }

// Int64 fills an option for which 0 is not the same as leaving it out.
func Int64(value int64) *int64 { return &value }

// Float32 fills an option for which 0 is not the same as leaving it out.
func Float32(value float32) *float32 { return &value }

// Float64 fills an option for which 0 is not the same as leaving it out.
func Float64(value float64) *float64 { return &value }
