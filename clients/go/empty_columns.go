package carom

// A frame with nothing to do has nil slices. An option that is nil is not sent, so these put empty
// columns in the place of those that the server needs.

func orEmpty[T any](column []T) []T {
	if column == nil {
		return []T{}
	}
	return column
}

func (v *MoveManyOptions) fillEmpty(ids []uint32) {
	if len(ids) == 0 {
		v.Pos = orEmpty(v.Pos)
	}
}

func (v *SlideManyOptions) fillEmpty(ids []uint32) {
	if len(ids) > 0 {
		return
	}
	if v.DT != 0 {
		v.Velocities = orEmpty(v.Velocities)
	} else if v.Velocities == nil {
		v.Deltas = orEmpty(v.Deltas)
	}
}

func (v *VisibleOptions) fillEmpty(eyes []uint32) {
	if len(eyes) == 0 && v.FOV != nil {
		v.Dirs = orEmpty(v.Dirs)
	}
}

func (v *QueryManyOptions) fillEmpty() {
	if v.Circles == nil {
		v.Boxes = orEmpty(v.Boxes)
	}
}

func (v *RaycastManyOptions) fillEmpty() {
	if len(v.Origins)+len(v.Dirs)+len(v.From) == 0 {
		v.Origins, v.Dirs = []Vec{}, []Vec{}
	}
}

func (v *SetTilesOptions) fillEmpty() {
	if v.Min == nil && v.Size == nil && len(v.Parts)+len(v.Values) == 0 {
		v.Parts, v.Values = []uint32{}, []uint32{}
	}
}
