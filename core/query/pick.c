/* Only a tolerance that is measured in world space has to look at the stretched outline. All else
 * is tested in the body's local space. */
#include "query/pick.h"

#include <float.h>

#include "geom/rim2.h"

/* Scales nested until the local point is this far out leave nothing that can be measured. */
#define FURTHEST_LOCAL 1e100

/* The point and its tolerance, as one body sees them. Of `tolerance` and `grab`, one is 0. */
typedef struct picker {
    ink ink;
    dvec2 world, local;
    double pen;       /* half the stroke's width, in local units */
    double tolerance; /* in local units */
    double grab;      /* in world units */
    dvec2 grab_reach; /* how far `grab` goes along each local axis */
    double slack;     /* in local units, for rounding */
} picker;

static bool picker_init(picker *picker, const pick_target *target, const carom_hittest *hittest,
                        pick_space space, work *work)
{
    const affine *place = &target->place;
    *picker = (struct picker){.world = dvec2_of(hittest->point), .pen = ink_pen(target)};
    if (!ink_open(&picker->ink, target, work)) return false;
    picker->local = place_to_local(place, picker->world);
    double area = fabs(place_determinant(place));
    if (space == PICK_IN_LOCAL_SPACE) {
        picker->tolerance = grab_radius(hittest) / sqrt(area);
    } else {
        dvec2 per_world_unit = {dvec_length(place->y) / area, dvec_length(place->x) / area};
        picker->grab = grab_radius(hittest);
        picker->grab_reach = dvec2_scale(per_world_unit, picker->grab);
    }
    picker->slack =
        ROUNDING_SHARE * (dvec2_magnitude(picker->local) + dbox2_magnitude(picker->ink.box));
    return dvec2_magnitude(picker->local) < FURTHEST_LOCAL;
}

/* Whether the tolerance reaches the path as drawn with this pen. */
static bool reaches(const picker *picker, const ink_path *path, double pen)
{
    double outside = ink_path_distance(path, picker->local) - path->radius;
    if (fabs(outside) - pen <= picker->tolerance + picker->slack) return true;
    double nearer_rim = path->radius + (outside > 0 ? pen : -pen);
    return picker->grab > 0 &&
           rim2_is_within(&picker->ink.target->place, path->a, path->b, nearer_rim, picker->world,
                          picker->grab, picker->ink.work);
}

/* The local box that holds all that the tolerance, and then `pen`, can reach from the point. */
static dbox2 surroundings(const picker *picker, double pen)
{
    dbox2 grabbed = dbox2_around(picker->local, dvec2_scale(picker->grab_reach, 1 + RELATIVE_EPS));
    return dbox2_grow(grabbed, picker->tolerance + picker->slack + pen);
}

/* ---- The kinds of hit ---- */

static size_t vertex_count(const carom_shape *shape)
{
    if (shape->type == CAROM_SHAPE_BOX) return 4;
    if (shape->type == CAROM_SHAPE_SEGMENT) return 2;
    return shape->point_count + shape->hole_rings.point_count;
}

static dvec2 vertex(const ink *ink, size_t number)
{
    const carom_shape *shape = &ink->shape;
    if (shape->type == CAROM_SHAPE_BOX) return box_corner(ink->box, number);
    if (shape->type == CAROM_SHAPE_SEGMENT)
        return dvec2_drop(dvec_of(number ? shape->b : shape->a));
    if (number < shape->point_count) return dvec2_of(shape->points[number]);
    return dvec2_of(shape->hole_rings.points[number - shape->point_count]);
}

static bool hits_vertex(const picker *picker, uint32_t *index)
{
    size_t count = vertex_count(&picker->ink.shape);
    dbox2 region = surroundings(picker, 0);
    work_spend(picker->ink.work, count);
    for (size_t i = 0; i < count; i++) {
        dvec2 at = vertex(&picker->ink, i);
        if (dbox2_meet(region, (dbox2){at, at}) && reaches(picker, &(ink_path){at, at, 0}, 0)) {
            *index = (uint32_t)i;
            return true;
        }
    }
    return false;
}

static bool path_is_missed(void *user, const ink_path *path)
{
    const picker *picker = user;
    return !reaches(picker, path, picker->pen);
}

static bool hits_stroke(picker *picker)
{
    return !ink_each_path(&picker->ink, surroundings(picker, picker->pen), path_is_missed, picker);
}

static bool hits_bounds(const picker *picker)
{
    dbox2 box = picker->ink.box;
    dbox2 grown = dbox2_grow(box, picker->tolerance + picker->slack);
    if (dbox2_meet(grown, (dbox2){picker->local, picker->local})) return true;
    for (size_t i = 0; picker->grab > 0 && i < 4; i++) {
        if (reaches(picker, &(ink_path){box_corner(box, i), box_corner(box, i + 1), 0}, 0))
            return true;
    }
    return false;
}

bool pick_test(const pick_target *target, const carom_hittest *hittest, pick_space space,
               work *work, carom_pick *pick)
{
    picker picker;
    work_spend(work, 32);
    if (!picker_init(&picker, target, hittest, space, work)) return false;
    if (hittest->vertices && hits_vertex(&picker, &pick->vertex_index)) {
        pick->type = CAROM_PICK_VERTEX;
    } else if (hittest->fill && ink_fills(&picker.ink, picker.world, picker.local, picker.slack)) {
        pick->type = CAROM_PICK_FILL;
    } else if (hittest->stroke && hits_stroke(&picker)) {
        pick->type = CAROM_PICK_STROKE;
    } else if (hittest->bounds && hits_bounds(&picker)) {
        pick->type = CAROM_PICK_BOUNDS;
    } else {
        return false;
    }
    dbox2 floats = {{-FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX}};
    pick->local_point = dvec2_round(dbox2_closest(floats, picker.local));
    return true;
}
