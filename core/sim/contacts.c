#include "sim/contacts.h"

#include "query/pairs.h"

/* Merges the last tick's contacts with the pairs of now; both are sorted by key. */
typedef struct merge {
    const carom_world *world;
    work *work;
    contact *kept;
    carom_id *begun, *ended;
    size_t kept_count, begun_count, ended_count;
} merge;

static void begin_contact(merge *merge, uint64_t key)
{
    carom_id *ids = merge->begun + 2 * merge->begun_count++;
    pair_key_to_column(key, ids);
    merge->kept[merge->kept_count++] =
        (contact){key, {world_find(merge->world, ids[0]), world_find(merge->world, ids[1])}};
}

/* For a contact whose bodies were not found to pair. */
static bool lasts(const merge *merge, const contact *contact)
{
    const carom_world *world = merge->world;
    uint32_t a = contact->slots[0];
    uint32_t b = contact->slots[1];
    const uint8_t *marks = world_marks(world);
    if (!((marks[a] | marks[b]) & MARK_TOUCHED) && !world->contacts_stale) return true;

    const body_core *cores = world_cores(world);
    double margin = greater(world_extra(world, a)->margin, world_extra(world, b)->margin);
    return margin > 0 && cores[a].flags & BODY_INDEXED && cores[b].flags & BODY_INDEXED &&
           may_pair(world, a, b, merge->work) && bodies_touch(world, a, b, margin, merge->work);
}

static void merge_contacts(merge *merge, pair_keys now)
{
    const carom_world *world = merge->world;
    const contact *contacts = world->contacts.data;
    size_t next = 0;
    for (size_t i = 0; i < world->contact_count; i++) {
        const contact *old = &contacts[i];
        while (next < now.count && now.keys[next] < old->key) {
            begin_contact(merge, now.keys[next++]);
        }
        bool pairs = next < now.count && now.keys[next] == old->key;
        if (!contact_is_severed(world, old) && (pairs || lasts(merge, old))) {
            merge->kept[merge->kept_count++] = *old;
            next += pairs;
        } else {
            pair_key_to_column(old->key, merge->ended + 2 * merge->ended_count++);
        }
    }
    while (next < now.count) begin_contact(merge, now.keys[next++]);
}

/* Looking up one body's partners costs about what five bodies do in a pass over all. */
static bool few_have_changed(const carom_world *world)
{
    uint32_t passed = world->body_count - (world->index.tree_is_static ? world->static_count : 0);
    return !world->contacts_stale && world->touched_count <= passed / 5;
}

carom_status take_contacts(carom_context *context, const carom_world *world, tick_commit *commit)
{
    work_spend(&context->work, world->contact_count);
    TRY(context_check_work(context));
    pair_keys now;
    TRY(find_pairs(commit->working, world, few_have_changed(world), commit->removal.count > 0,
                   &now));
    const size_t pair_size = 2 * sizeof(carom_id);
    merge merge = {
        .world = world,
        .work = &context->work,
        .kept = scratch_alloc(commit->working, world->contact_count + now.count, sizeof(contact)),
        .begun = scratch_alloc(commit->results, now.count, pair_size),
        .ended = scratch_alloc(commit->results, world->contact_count, pair_size)};
    if (!merge.kept || !merge.begun || !merge.ended) return context_out_of_memory(context);

    merge_contacts(&merge, now);
    if (merge.kept_count > context->max_pairs) return fail_too_many_pairs(context);
    commit->contacts = merge.kept;
    commit->contact_count = merge.kept_count;
    commit->report.begin = (carom_pairs){merge.begun, merge.begun_count};
    commit->report.end = (carom_pairs){merge.ended, merge.ended_count};
    return context_check_work(context);
}

const contact *contact_with_key(const contact *contacts, size_t count, uint64_t key)
{
    if (count == 0) return NULL;

    /* It halves without a branch, which no processor could predict. */
    for (; count > 1; count -= count / 2) {
        contacts += contacts[count / 2].key <= key ? count / 2 : 0;
    }
    return contacts->key == key ? contacts : NULL;
}

carom_status carom_world_touching(carom_context *context, const carom_world *world, carom_id id,
                                  carom_pairs *result)
{
    work_spend(&context->work, world->contact_count / 2);
    TRY(context_check_work(context));
    RESULT_SCOPE(results, context);
    carom_id *ids = scratch_alloc(results, world->contact_count, 2 * sizeof *ids);
    if (!ids) return context_out_of_memory(context);
    const contact *contacts = world->contacts.data;
    size_t count = 0;
    for (size_t i = 0; i < world->contact_count; i++) {
        carom_id *pair = ids + 2 * count;
        pair_key_to_column(contacts[i].key, pair);
        count += id == CAROM_NONE || pair[0] == id || pair[1] == id;
    }

    /* A body that was removed since the last tick still has that tick's contacts. */
    if (count == 0 && id != CAROM_NONE && world_find(world, id) == NO_SLOT) {
        return fail_unknown_id(context, id);
    }
    *result = (carom_pairs){ids, count};
    return context_check_result(context, count * 2 * sizeof *ids);
}
