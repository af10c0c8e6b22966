package carom_test

import (
	"bytes"
	"fmt"
	"testing"

	. "carom"
)

func TestQueriesAndMovement(t *testing.T) {
	client := served(t)
	for z, w := range map[float32]*World{0: client.World("flat"), 5: client.World3D("solid")} {
		scene(w, z)
		wall, ball, left := []uint32{1}, []uint32{2}, Vec{-1}
		ray := &RaycastOptions{Origin: &Vec{5}, Dir: &Vec{1}}
		equal(t, *must(w.Raycast(ctx, ray)), RayHit{1, 4, Vec{9}, left, None, None})
		equal(t, must(w.Raycast(ctx, &RaycastOptions{Origin: &Vec{5}, Dir: &Vec{0, 1}})), nil)
		equal(t, len(must(w.RaycastAll(ctx, ray))), 1)
		equal(t, len(must(w.RaycastSurfaces(ctx, ray))), 2)
		rays := &RaycastManyOptions{Origins: []Vec{{5}, {5}}, Dirs: []Vec{{1}, {0, 1}}}
		equal(t, must(w.RaycastMany(ctx, rays)).IDs, []uint32{1, None})
		equal(t, must(w.Query(ctx, &QueryOptions{Point: &Vec{}})), ball)
		equal(t, must(w.Query(ctx, &QueryOptions{Shape: Sphere{1}, Pos: Vec{9}})), wall)
		equal(t, must(w.QueryMany(ctx, &QueryManyOptions{Circles: []Ball{{Vec{8}, 2}, {Vec{5}, 1}}})),
			Matches{[]uint32{1, 0}, wall})
		equal(t, must(w.QueryMany(ctx, &QueryManyOptions{Boxes: []AABB{{left, Vec{1, 1}}}})).IDs, ball)
		equal(t, must(w.Nearest(ctx, &NearestOptions{Point: &Vec{7}}))[0].Distance, 2)
		equal(t, must(w.Sweep(ctx, Vec{16}, &SweepOptions{ID: Uint32(2)})).ID, 1)
		equal(t, must(w.SweepMany(ctx, ball, []Vec{{16}}, nil)).Normals, []Vec{left})
		equal(t, must(w.Overlaps(ctx, &OverlapsOptions{Shape: Sphere{1}, Pos: Vec{8.5}}))[0].Depth, 0.5)
		equal(t, must(w.Visible(ctx, ball, 2, nil)).IDs, wall)

		slide := must(w.Slide(ctx, 2, &SlideOptions{Delta: &Vec{16}, Apply: Bool(false)}))
		equal(t, slide.Hits, []Surface{{1, left, None, None}})
		equal(t, slide.Ground, nil)
		equal(t, must(w.SlideMany(ctx, ball, &SlideManyOptions{Deltas: []Vec{{0, 2}}})).Pos, []Vec{{0, 2}})
		equal(t, must(w.Push(ctx, 1, &PushOptions{Pos: &Vec{1.5}})).IDs, ball)
		must(w.MoveMany(ctx, ball, &MoveManyOptions{Pos: []Vec{{1, 0, z / 5}}}))
		equal(t, must(w.GetMany(ctx, ball, nil)).Pos, []Vec{{1, 0, z / 5}})
		equal(t, must(w.Contacts(ctx)).Pairs, []Pair{{1, 2}})
		equal(t, must(w.Tick(ctx)).Begin, []Pair{{1, 2}})
		must(w.Move(ctx, 2, &MoveOptions{Pos: &Vec{}}))
		equal(t, must(w.Get(ctx, 2, nil)).Pos, Vec{})
		equal(t, must(w.Get(ctx, 2, &GetOptions{At: Float64(1)})).Pos, Vec{1, 0, z / 5})
		equal(t, must(w.Touching(ctx, nil)).Pairs, []Pair{{1, 2}})
		equal(t, len(must(w.Events(ctx, 0))), 1)
		equal(t, must(w.RemoveMany(ctx, ball, nil)), 1)
		equal(t, len(must(w.List(ctx, nil))), 1)
		equal(t, must(w.Clear(ctx)), 1)
	}
	equal(t, must(client.Worlds(ctx)), []string{"flat", "solid"})
	equal(t, must(client.Hello(ctx)).Server, "carom")
	equal(t, len(must(client.Nodes(ctx))), 1)
}

func TestPicking(t *testing.T) {
	w := scene(served(t).World("w"), 0)
	equal(t, must(w.Hittest(ctx, Vec{10}, nil)).Type, PickFill)
	equal(t, len(must(w.HittestAll(ctx, Vec{10}, nil))), 1)
	equal(t, must(w.Select(ctx, &SelectOptions{Lasso: []Vec{{-2, -2}, {2, -2}, {0, 2}}})), []uint32{2})
}

func TestShapesComeBackAsSent(t *testing.T) {
	client := served(t)
	corners := []Vec{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}
	for world, shapes := range map[*World][]Shape{
		client.World("flat"): {
			Box{Vec{1, 2}}, Circle{1}, Capsule{Vec{}, Vec{1}, 2}, Segment{Vec{}, Vec{1}},
			Chain{corners, true},
			Polygon{[]Vec{{-9, -9}, {9, -9}, {0, 9}}, [][]Vec{corners}},
		},
		client.World3D("solid"): {
			Sphere{1}, Cylinder{Vec{}, Vec{0, 1}, 2}, Triangle{corners[0], corners[1], corners[2]},
			Plane{Vec{0, 1}, Vec{}}, Mesh{corners, []uint32{0, 1, 2}, []uint32{7}},
			Hull{append(corners[:3:3], Vec{0, 0, 1})},
			Heightfield{Size: UVec{2, 2}, Cell: Vec{1, 1}, Heights: []float32{0, 1, 2, 3}},
		},
	} {
		must(world.Create(ctx, nil))
		for _, shape := range shapes {
			must(world.Insert(ctx, Body{ID: 1, Shape: shape}, &InsertOptions{Replace: true}))
			must(world.Insert(ctx, Body{ID: 2, Shape: Like{1}}, &InsertOptions{Replace: true}))
			equal(t, must(world.Get(ctx, 2, nil)).Shape, shape)
		}
	}
}

func TestTiles(t *testing.T) {
	w := served(t).World("w")
	must(w.Create(ctx, nil))
	palette := []Tile{{OneWay: Vec{0, 1}}}
	must(w.Insert(ctx, Body{Shape: Tiles{Size: UVec{2, 1}, Cell: Vec{1, 1}, Palette: palette}}, nil))
	must(w.SetTiles(ctx, 0, &SetTilesOptions{Min: &UVec{}, Size: &UVec{1, 1}, Value: Uint32(1)}))
	equal(t, must(w.GetTiles(ctx, 0, nil)), []uint32{1, 0})
	equal(t, must(w.QueryParts(ctx, 0, &QueryPartsOptions{Point: &Vec{0.5, 0.5}})).Parts, []uint32{0})
	equal(t, must(w.Get(ctx, 0, nil)).Shape.(Tiles).Palette, palette)
}

func TestAShapeThatWasReadInPartCannotBeWrittenBack(t *testing.T) {
	w := scene(served(t).World("w"), 0)
	must(w.Insert(ctx, Body{Shape: Tiles{Size: UVec{2, 1}, Cell: Vec{1, 1}, Cells: []uint32{1, 2}}}, nil))
	grid := must(w.Get(ctx, 0, nil)).Shape
	fails(t, errOf(w.Update(ctx, 0, &UpdateOptions{Shape: grid})), ErrBadArgs, false)
	equal(t, must(w.GetTiles(ctx, 0, nil)), []uint32{1, 2})

	wall := must(w.Get(ctx, 1, &GetOptions{Shapes: Bool(false)}))
	equal(t, []any{wall.Shape, wall.WorldPos}, []any{ShapeType("box"), Vec{10}})
	fails(t, errOf(w.Update(ctx, 1, &UpdateOptions{Shape: wall.Shape})), ErrBadArgs, false)
}

func TestZeroIsTheDefaultUnlessItIsGiven(t *testing.T) {
	w := scene(served(t).World("w"), 0)
	ray := RaycastOptions{Origin: &Vec{5}, Dir: &Vec{1}, Mask: 0}
	equal(t, must(w.Raycast(ctx, &ray)).ID, 1)
	ray.MaxT = Float32(0)
	equal(t, must(w.Raycast(ctx, &ray)), nil)

	body := must(w.Get(ctx, 2, nil))
	equal(t, []any{body.Mask, body.Layer, body.Enabled, body.Parent}, []any{None, uint32(1), true, None})
	must(w.Update(ctx, 2, &UpdateOptions{Mask: Uint32(0), Enabled: Bool(false), Parent: Uint32(1)}))
	body = must(w.Get(ctx, 2, nil))
	equal(t, []any{body.Mask, body.Enabled, body.Parent}, []any{uint32(0), false, uint32(1)})
	must(w.Update(ctx, 2, &UpdateOptions{ClearParent: true, ClearShape: true}))
	body = must(w.Get(ctx, 2, nil))
	equal(t, []any{body.Shape, body.Parent}, []any{nil, None})
}

func TestAFrameWithNothingToDo(t *testing.T) {
	frame := scene(served(t).World("w"), 0).Batch()
	frame.InsertMany(nil, nil)
	frame.MoveMany(nil, nil)
	frame.SlideMany(nil, nil)
	frame.SweepMany(nil, nil, nil)
	frame.RemoveMany(nil, nil)
	frame.QueryMany(nil)
	frame.RaycastMany(nil)
	frame.RaycastMany(&RaycastManyOptions{Origins: []Vec{}})
	frame.SlideMany(nil, &SlideManyOptions{DT: 1})
	frame.Visible(nil, 1, nil)
	frame.Visible(nil, 1, &VisibleOptions{FOV: Float32(1)})
	frame.Insert(Body{Shape: Tiles{Size: UVec{1, 1}, Cell: Vec{1, 1}}}, nil)
	frame.SetTiles(0, nil)
	frame.SetTiles(0, &SetTilesOptions{Parts: []uint32{}})
	equal(t, frame.Run(ctx, nil), nil)
}

func TestDataIsKeptExactly(t *testing.T) {
	w := scene(served(t).World("w"), 0)
	data := map[int]uint64{1: 1<<64 - 1}
	must(w.Update(ctx, 1, &UpdateOptions{Data: data}))
	must(w.Update(ctx, 2, &UpdateOptions{Data: must(w.Get(ctx, 1, nil)).Data}))
	var got map[int]uint64
	equal(t, must(w.List(ctx, nil))[1].Data.Decode(&got), nil)
	equal(t, got, data)
	fails(t, errOf(w.Update(ctx, 1, &UpdateOptions{Data: make(chan int)})), ErrBadArgs, false)
}

func TestTheWrongDimensionsAreAnError(t *testing.T) {
	client := served(t)
	flat := scene(client.World("flat"), 0)
	fails(t, errOf(flat.Move(ctx, 2, &MoveOptions{Pos: &Vec{1, 2, 3}})), ErrBadArgs, false)
	scene(client.World3D("solid"), 1)
	fails(t, errOf(client.World("solid").GetMany(ctx, []uint32{1, 2}, nil)), ErrBadReply, false)
}

func TestEachOpHasItsOwnOutcome(t *testing.T) {
	w := scene(served(t).World("w"), 0)
	for _, stop := range []bool{false, true} {
		batch := w.Batch()
		before, gone, after := batch.Stats(), batch.Remove(9), batch.Stats()
		fails(t, errOf(before.Result()), ErrNotRun, false)
		fails(t, batch.Run(ctx, &BatchOptions{StopOnError: stop}), ErrUnknownID, false)
		equal(t, before.Value().Bodies, 2)
		fails(t, errOf(gone.Result()), ErrUnknownID, false)
		if stop {
			fails(t, errOf(after.Result()), ErrNotRun, false)
		} else {
			equal(t, after.Value().Bodies, 2)
		}
	}
	batch := w.Batch()
	tick := batch.Tick()
	fails(t, batch.Run(ctx, &BatchOptions{IfTick: Int64(7)}), ErrConflict, false)
	fails(t, errOf(tick.Result()), ErrConflict, false)

	batch = w.Batch()
	batch.Tick()
	batch.Move(2, &MoveOptions{Pos: &Vec{0, 0, 1}})
	fails(t, batch.Run(ctx, nil), ErrBadArgs, false)
	equal(t, must(w.Stats(ctx)).Tick, 0)
}

func TestAWorldLargerThanAMessageIsCopied(t *testing.T) {
	client := served(t, "--max-message", "65536")
	w := scene(client.World3D("w"), 1)
	for id := uint32(10); id < 210; id++ {
		must(w.Insert(ctx, Body{ID: id, Data: bytes.Repeat([]byte{byte(id)}, 1000)}, nil))
	}
	fails(t, errOf(w.Insert(ctx, Body{Data: make([]byte, 70000)}, nil)), ErrTooLarge, false)
	must(w.Remove(ctx, 10))
	done := make(chan error)
	for i := 0; i < 3; i++ {
		go func(twin *World) { done <- twin.Restore(ctx, must(w.Dump(ctx, nil)), nil) }(
			client.World3D(fmt.Sprint(i)))
	}
	for i := 0; i < 3; i++ {
		equal(t, <-done, nil)
	}
	twin := client.World3D("copy")
	must(twin.Create(ctx, &CreateOptions{From: "2"}))
	equal(t, must(twin.Get(ctx, 29, nil)), must(w.Get(ctx, 29, nil)))
	fails(t, twin.Restore(ctx, must(w.Dump(ctx, nil)), nil), ErrExists, false)
}
