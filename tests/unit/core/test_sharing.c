/* Shapes that bodies, past ticks and worlds have in common, and `like`. */
#include <pthread.h>

#include "shape/shape_store.h"
#include "support/allocator.h"
#include "support/random_writes.h"
#include "world/world.h"

#define OK(call) assert_int_equal(call, CAROM_OK)

enum { STRIP_VERTICES = 600, STRIP_BYTES = STRIP_VERTICES * 24 };

/* A mesh along x, at the height `y`. */
typedef struct strip {
    carom_vec3 vertices[STRIP_VERTICES];
    uint32_t indices[3 * (STRIP_VERTICES - 2)];
} strip;

static carom_body strip_body(strip *strip, carom_id id, float y)
{
    for (uint32_t i = 0; i < STRIP_VERTICES; i++) {
        strip->vertices[i] = (carom_vec3){(float)(i >> 1), y, (float)(i & 1)};
    }
    for (uint32_t i = 0; i < 3 * (STRIP_VERTICES - 2); i++) strip->indices[i] = i / 3 + i % 3;
    carom_body body = carom_body_default(id);
    body.is_static = true;
    body.shape = (carom_shape){.type = CAROM_SHAPE_MESH,
                               .vertices = strip->vertices,
                               .vertex_count = STRIP_VERTICES,
                               .indices = strip->indices,
                               .index_count = 3 * (STRIP_VERTICES - 2)};
    return body;
}

static carom_body like_body(carom_id id, carom_id like)
{
    carom_body body = carom_body_default(id);
    body.is_static = true;
    body.shape = (carom_shape){.type = CAROM_SHAPE_LIKE, .id = like};
    return body;
}

static const shape *shape_of(const carom_world *world, carom_id id)
{
    return world_extra(world, world_find(world, id))->shape;
}

/* One ledger for the context, the store and the worlds. */
typedef struct rig {
    ledger ledger;
    carom_allocator allocator;
    carom_context *context;
    carom_shape_store *store;
} rig;

static void rig_open(rig *rig, bool with_store)
{
    *rig = (struct rig){.allocator = ledger_allocator(&rig->ledger)};
    rig->context = carom_context_create(&rig->allocator);
    rig->store = with_store ? carom_shape_store_create(&rig->allocator) : NULL;
    carom_context_set_shape_store(rig->context, rig->store);
}

static void rig_close(rig *rig)
{
    carom_context_destroy(rig->context);
    carom_shape_store_destroy(rig->store);
    assert_int_equal(rig->ledger.bytes, 0);
}

static carom_world *new_world(rig *rig, int dims)
{
    carom_settings settings = carom_settings_default(dims);
    settings.history = 4;
    carom_world *world;
    OK(carom_world_create(rig->context, &settings, &rig->allocator, &world));
    return world;
}

static void tick(rig *rig, carom_world *world)
{
    OK(carom_world_tick(rig->context, world, &(carom_tick){0}));
}

static carom_world *restored(rig *rig, const carom_world *world)
{
    bytes dump = dump_with(rig->context, world, CAROM_DUMP_HISTORY);
    carom_world *copy;
    OK(carom_world_restore(rig->context, dump.data, dump.size, true, &rig->allocator, &copy));
    free(dump.data);
    return copy;
}

static carom_world *cloned(rig *rig, const carom_world *world)
{
    carom_world *copy;
    OK(carom_world_clone(rig->context, world, carom_world_settings(world), &rig->allocator, &copy));
    return copy;
}

TEST(worlds_with_one_store_share_a_shape_however_it_came)
{
    rig rig;
    rig_open(&rig, true);
    const carom_body level = strip_body(&(strip){.indices = {0}}, 1, 0);
    carom_world *worlds[4] = {new_world(&rig, 3), new_world(&rig, 3)};
    for (int i = 0; i < 2; i++) OK(carom_world_insert(rig.context, worlds[i], &level, 1, 0));
    worlds[2] = cloned(&rig, worlds[0]);
    worlds[3] = restored(&rig, worlds[0]);
    const shape *shared = shape_of(worlds[0], 1);
    const size_t size = shape_memory(shared);
    for (int i = 0; i < 4; i++) {
        assert_ptr_equal(shape_of(worlds[i], 1), shared);
        assert_in_range(carom_world_stats(worlds[i]).memory, size, size + STRIP_BYTES);
        const size_t before = rig.ledger.bytes;
        carom_world_destroy(worlds[i]);
        assert_int_equal(before - rig.ledger.bytes > size, i == 3);
    }
    rig_close(&rig);
}

TEST(a_clone_with_no_store_owes_nothing_to_its_sources_allocator)
{
    rig first, second;
    rig_open(&first, false);
    rig_open(&second, false);
    carom_world *source = new_world(&first, 3);
    const carom_body bodies[] = {strip_body(&(strip){.indices = {0}}, 1, 0), like_body(2, 1)};
    OK(carom_world_insert(first.context, source, bodies, 2, 0));
    carom_world *copy = cloned(&second, source);
    bytes dump = dump_of(first.context, source);
    carom_world_destroy(source);
    rig_close(&first);

    assert_ptr_equal(shape_of(copy, 1), shape_of(copy, 2));
    assert_same_bytes(dump_of(second.context, copy), dump);
    carom_context_trim(second.context, 0);
    assert_int_equal(carom_world_stats(copy).memory, second.ledger.bytes - sizeof(carom_context));
    carom_world_destroy(copy);
    rig_close(&second);
}

TEST(shapes_with_one_hash_stay_apart)
{
    rig rig;
    rig_open(&rig, true);
    const carom_vec2 points[] = {{0, 0}, {4, 0}, {0, 3}, {0, 0}};
    const carom_vec2 signed_zero[] = {{-0.0f, 0}, {4, 0}, {0, 3}};
    const carom_shape near[] = {
        {CAROM_SHAPE_POLYGON, .points = points, .point_count = 3},
        {CAROM_SHAPE_POLYGON, .points = points, .point_count = 4},
        {CAROM_SHAPE_POLYGON, .points = points + 1, .point_count = 3},
        {CAROM_SHAPE_POLYGON, .points = signed_zero, .point_count = 3},
        {CAROM_SHAPE_CHAIN, .points = points, .point_count = 3},
        {CAROM_SHAPE_CHAIN, .points = points, .point_count = 3, .closed = true},
    };
    enum { COUNT = sizeof near / sizeof *near, HASH = 77 };
    shape *made[COUNT];
    for (int i = 0; i < COUNT; i++) {
        made[i] = shape_create(&rig.allocator, &near[i], 2);
        made[i]->by_content = true;
        made[i]->hash = HASH;
        assert_null(shape_store_find(rig.store, &(shape_key){&near[i], NULL, 2, HASH}, made[i]));
    }
    for (int i = 0; i < COUNT; i++) {
        const shape_key key = {&near[i], NULL, 2, HASH};
        assert_ptr_equal(shape_store_find(rig.store, &key, NULL), made[i]);
        shape_release(made[i]);
        shape_release(made[i]);
        assert_null(shape_store_find(rig.store, &key, NULL));
    }
    rig_close(&rig);
}

TEST(thousands_of_shapes_come_and_go)
{
    enum { COUNT = 3000 };
    rig rig;
    rig_open(&rig, true);
    carom_world *worlds[] = {new_world(&rig, 2), new_world(&rig, 2)};
    for (int round = 0; round < 2; round++) {
        for (carom_id i = 0; i < 2 * COUNT; i++) {
            carom_body body = carom_body_default(i / 2);
            body.shape = (carom_shape){CAROM_SHAPE_CHAIN, .point_count = 2,
                                       .points = (carom_vec2[]){{0, 0}, {(float)body.id, 1}}};
            OK(carom_world_insert(rig.context, worlds[i % 2], &body, 1, CAROM_REPLACE));
        }
        assert_int_equal(worlds[0]->shapes.count, COUNT);
        for (carom_id id = 0; id < COUNT; id++) {
            assert_ptr_equal(shape_of(worlds[0], id), shape_of(worlds[1], id));
            for (int i = 0; i < 2 && id % 50; i++) {
                OK(carom_world_remove(rig.context, worlds[i], &id, 1, 0, NULL));
            }
        }
        assert_int_equal(worlds[0]->shapes.count, COUNT / 50);
    }
    for (int i = 0; i < 2; i++) carom_world_destroy(worlds[i]);
    rig_close(&rig);
}

TEST(instances_are_small_in_memory_dumps_and_journals)
{
    enum { COUNT = 500 };
    rig rig;
    rig_open(&rig, false);
    carom_world *world = new_world(&rig, 3), *twin = new_world(&rig, 3);
    bytes journal = {0};
    carom_world_record(world, (carom_sink){bytes_add, &journal});
    carom_body whole = strip_body(&(strip){.indices = {0}}, 0, 0);
    for (carom_id id = 0; id < COUNT; id++) {
        whole.id = id;
        const carom_body like = like_body(id, id - 1);
        OK(carom_world_insert(rig.context, world, id % 2 ? &like : &whole, 1, 0));
        if (id == 5) OK(carom_world_remove(rig.context, world, &(carom_id){1}, 1, 0, NULL));
    }
    assert_in_range(carom_world_stats(world).memory - shape_memory(shape_of(world, 0)), 0,
                    400 * COUNT);
    assert_in_range(journal.size, STRIP_BYTES, STRIP_BYTES + 40 * COUNT);
    OK(carom_world_replay(rig.context, twin, journal.data, journal.size));
    bytes dump = dump_of(rig.context, world);
    assert_in_range(dump.size, STRIP_BYTES, STRIP_BYTES + 40 * COUNT);
    assert_same_bytes(dump_of(rig.context, twin), dump);
    free(journal.data);
    carom_world_destroy(world);
    carom_world_destroy(twin);
    rig_close(&rig);
}

TEST(a_shape_that_only_the_past_has_is_dumped_once_and_goes_with_it)
{
    rig rig;
    rig_open(&rig, true);
    carom_world *world = new_world(&rig, 3);
    const carom_body bodies[] = {strip_body(&(strip){.indices = {0}}, 1, 0), like_body(2, 1),
                                 like_body(3, 2)};
    OK(carom_world_insert(rig.context, world, bodies, 3, 0));
    const shape *shared = shape_of(world, 1);
    for (carom_id id = 1; id <= 3; id++) {
        tick(&rig, world);
        OK(carom_world_remove(rig.context, world, &id, 1, 0, NULL));
    }
    bytes present = dump_of(rig.context, world);
    bytes past = dump_with(rig.context, world, CAROM_DUMP_HISTORY);
    assert_in_range(present.size, 0, 200);
    assert_in_range(past.size, STRIP_BYTES, STRIP_BYTES + 600);
    free(present.data);
    free(past.data);

    carom_world *copy = restored(&rig, world);
    assert_int_equal(shape_set_use_of(&copy->shapes, shared)->count, 3);
    for (int i = 0; i < 5; i++) tick(&rig, copy);
    assert_int_equal(copy->shapes.count, 0);
    assert_int_equal(copy->shapes.bytes, 0);
    carom_world_destroy(world);
    carom_world_destroy(copy);
    rig_close(&rig);
}

/* ---- Against a twin that is sent every shape whole ---- */

enum { AT_ONCE = 5, IDS = 12 };

/* What `like` should come to, after the first `count` of these bodies. */
static carom_status spell_out(rig *rig, const carom_world *world, const carom_body *earlier,
                              size_t count, carom_shape *shape)
{
    if (shape->type != CAROM_SHAPE_LIKE) return CAROM_OK;
    while (count && earlier[count - 1].id != shape->id) count--;
    carom_body_state state;
    if (!count) TRY(carom_view_get(rig->context, carom_world_now(world), shape->id, &state));
    *shape = count ? earlier[count - 1].shape : state.body.shape;
    return shape->type == CAROM_SHAPE_NONE ? CAROM_BAD_ARGS : CAROM_OK;
}

/* Shapes come from a few seeds, so that they repeat. */
static void put_in_both(rng *rng, rig *rigs, carom_world *const *worlds)
{
    body_arrays arrays[AT_ONCE];
    carom_body sent[AT_ONCE], whole[AT_ONCE];
    const bool updates = one_in(rng, 3);
    const size_t count = updates ? 1 : 1 + rng_below(rng, AT_ONCE);
    carom_status want = CAROM_OK;
    for (size_t i = 0; i < count; i++) {
        sent[i] = like_body(rng_below(rng, IDS), rng_below(rng, IDS));
        if (!one_in(rng, 3)) {
            sent[i].shape =
                random_shape(&(struct rng){rng_below(rng, 30)}, worlds[0]->dims, &arrays[i]);
        }
        sent[i].pos = random_vec(rng, -9, 9);
        sent[i].enabled = !one_in(rng, 5);
        whole[i] = sent[i];
        if (want == CAROM_OK) want = spell_out(&rigs[1], worlds[1], whole, i, &whole[i].shape);
    }
    for (int i = want == CAROM_OK; i >= 0; i--) {
        const carom_body *bodies = i ? whole : sent;
        carom_context *context = rigs[i].context;
        const carom_status got =
            updates ? carom_world_update(context, worlds[i], bodies, CAROM_KEY_SHAPE, 0)
                    : carom_world_insert(context, worlds[i], bodies, count, CAROM_REPLACE);
        if (i) want = got;
        assert_int_equal(got, want);
    }
}

static void play_beside_a_twin(rng *rng, int dims)
{
    rig rigs[2];
    rig_open(&rigs[0], true);
    rig_open(&rigs[1], false);
    carom_world *worlds[] = {new_world(&rigs[0], dims), new_world(&rigs[1], dims)};
    carom_world *follower = new_world(&rigs[0], dims);
    bytes journal = {0};
    carom_world_record(worlds[0], (carom_sink){bytes_add, &journal});
    for (int step = 0; step < 600; step++) {
        put_in_both(rng, rigs, worlds);
        const carom_id removed = rng_below(rng, 3 * IDS);
        for (int i = 0; i < 2; i++) {
            OK(carom_world_remove(rigs[i].context, worlds[i], &removed, 1, CAROM_SKIP_MISSING,
                                  NULL));
            if (step % 3 == 0) tick(&rigs[i], worlds[i]);
        }
        OK(carom_world_replay(rigs[0].context, follower, journal.data, journal.size));
        journal.size = 0;
        assert_same_bytes(dump_of(rigs[0].context, follower), dump_of(rigs[1].context, worlds[1]));
        if (step % 10) continue;
        carom_world_destroy(follower);
        follower = restored(&rigs[0], worlds[0]);
        assert_same_bytes(dump_with(rigs[0].context, follower, CAROM_DUMP_HISTORY),
                          dump_with(rigs[1].context, worlds[1], CAROM_DUMP_HISTORY));
    }
    free(journal.data);
    carom_world_destroy(follower);
    for (int i = 0; i < 2; i++) {
        carom_world_destroy(worlds[i]);
        rig_close(&rigs[i]);
    }
}

TEST(like_and_sharing_change_no_answer_dump_or_replay)
{
    for (int dims = 2; dims <= 3; dims++) play_beside_a_twin(&(rng){(uint64_t)dims}, dims);
}

/* ---- Running out of memory ---- */

static carom_status attempt(rig *rig, carom_world *world, bytes dump, int way, carom_world **made)
{
    const carom_body bodies[] = {strip_body(&(strip){.indices = {0}}, 3, 1), like_body(4, 3),
                                 like_body(5, 1), strip_body(&(strip){.indices = {0}}, 1, 2)};
    switch (way) {
    case 0: return carom_world_insert(rig->context, world, bodies, 4, CAROM_REPLACE);
    case 1: return carom_world_update(rig->context, world, &bodies[3], CAROM_KEY_SHAPE, 0);
    case 2:
        return carom_world_clone(rig->context, world, carom_world_settings(world), &rig->allocator,
                                 made);
    default:
        return carom_world_restore(rig->context, dump.data, dump.size, true, &rig->allocator, made);
    }
}

/* Whether it got through with this many allocations. */
static bool attempt_on_a_ration(bool with_store, int way, size_t ration)
{
    rig rig;
    rig_open(&rig, with_store);
    carom_world *world = new_world(&rig, 3), *made = NULL;
    const carom_body bodies[] = {strip_body(&(strip){.indices = {0}}, 1, 0), like_body(2, 1)};
    OK(carom_world_insert(rig.context, world, bodies, 2, 0));
    tick(&rig, world);
    OK(carom_world_remove(rig.context, world, &bodies[1].id, 1, 0, NULL));
    bytes journal = {0}, before = dump_with(rig.context, world, CAROM_DUMP_HISTORY);
    carom_world_record(world, (carom_sink){bytes_add, &journal});
    carom_context_trim(rig.context, 0);

    rig.ledger.fail_from = rig.ledger.calls + ration + 1;
    const carom_status status = attempt(&rig, world, before, way, &made);
    rig.ledger.fail_from = 0;
    if (status != CAROM_OK) {
        assert_int_equal(status, CAROM_OUT_OF_MEMORY);
        assert_int_equal(journal.size, 0);
        assert_int_equal(world->shapes.count, 1);
        assert_same_bytes(dump_with(rig.context, world, CAROM_DUMP_HISTORY), before);
    } else {
        free(before.data);
    }
    free(journal.data);
    carom_world_destroy(made);
    carom_world_destroy(world);
    rig_close(&rig);
    return status == CAROM_OK;
}

TEST(each_allocation_may_fail)
{
    for (int i = 0; i < 8; i++) {
        size_t ration = 0;
        while (!attempt_on_a_ration(i % 2, i / 2, ration)) ration++;
        assert_true(ration > 3);
    }
}

/* ---- Threads ---- */

enum { THREADS = 4, ROUNDS = 120, SMALL_SHAPES = 200 };

typedef struct player {
    carom_shape_store *store;
    carom_world *world;
    bool failed; /* cmocka's assertions are for one thread */
} player;

/* All play the same levels in the same order, and each drops one as the next comes. */
static void *play_levels(void *user)
{
    player *player = user;
    carom_context *context = carom_context_create(NULL);
    carom_context_set_shape_store(context, player->store);
    const carom_settings settings = carom_settings_default(3);
    player->failed = carom_world_create(context, &settings, NULL, &player->world);
    for (int round = 0; round < ROUNDS && !player->failed; round++) {
        const carom_body level = strip_body(&(strip){.indices = {0}}, 0, (float)(round % 3));
        player->failed |= carom_world_insert(context, player->world, &level, 1, CAROM_REPLACE) != 0;
        for (carom_id id = 1; id <= SMALL_SHAPES && round % 10 == 0; id++) {
            carom_body rock = carom_body_default(id);
            rock.shape = (carom_shape){CAROM_SHAPE_HULL, .vertex_count = 1,
                                       .vertices = &(carom_vec3){(float)id, (float)round, 9}};
            player->failed |=
                carom_world_insert(context, player->world, &rock, 1, CAROM_REPLACE) != 0;
        }
        const carom_raycast ray = {{7.5f, 5, 0.25f}, {0, -1, 0}, 9, .mode = CAROM_RAY_CLOSEST};
        carom_ray_hits found;
        player->failed |=
            carom_view_raycast(context, carom_world_now(player->world), &ray, NULL, &found) ||
            found.count != 1 || found.hits->t != (float)(5 - round % 3);
    }
    carom_context_destroy(context);
    return NULL;
}

TEST(threads_that_race_to_build_a_shape_end_with_one)
{
    carom_shape_store *store = carom_shape_store_create(NULL);
    player players[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        players[i] = (player){.store = store};
        assert_int_equal(pthread_create(&threads[i], NULL, play_levels, &players[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < THREADS; i++) {
        assert_false(players[i].failed);
        for (carom_id id = 0; id <= SMALL_SHAPES; id++) {
            assert_ptr_equal(shape_of(players[i].world, id), shape_of(players[0].world, id));
        }
    }
    for (int i = 0; i < THREADS; i++) carom_world_destroy(players[i].world);
    carom_shape_store_destroy(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(worlds_with_one_store_share_a_shape_however_it_came),
        cmocka_unit_test(a_clone_with_no_store_owes_nothing_to_its_sources_allocator),
        cmocka_unit_test(shapes_with_one_hash_stay_apart),
        cmocka_unit_test(thousands_of_shapes_come_and_go),
        cmocka_unit_test(instances_are_small_in_memory_dumps_and_journals),
        cmocka_unit_test(a_shape_that_only_the_past_has_is_dumped_once_and_goes_with_it),
        cmocka_unit_test(like_and_sharing_change_no_answer_dump_or_replay),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(threads_that_race_to_build_a_shape_end_with_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
