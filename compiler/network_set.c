#include "compiler/network_set.h"

#include "compiler/pipeline.h"
#include "compiler/session.h"
#include "frontend/plan_file.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_NETWORKS = 64, BLOB_ALIGNMENT = 4096 };

struct member {
    struct options options; /* with this network's inputs alone */
    struct membership membership;
};

/* Among several networks, weights are told from a cfg by their name. */
static bool is_cfg(const char *path)
{
    return has_extension(path, ".cfg");
}

/* The cfg's name, unlike the others'. */
static const char *name_of(struct arena *arena, const struct member *members, int id)
{
    const char *name = plan_network_name(arena, path_stem(arena, members[id].options.inputs[0]));

    for (int other = id - 1; other >= 0; other--) {
        if (strcmp(name, members[other].membership.name) == 0) {
            name = arena_printf(arena, "%s_%d", name, id);
            other = id;
        }
    }
    return name;
}

static int split_inputs(const struct session *session, struct member *members)
{
    const struct options *options = session->options;
    int count = 0;

    for (int i = 0; i < options->input_count; i++) {
        if (i == 0 || is_cfg(options->inputs[i])) {
            members[count].options = *options;
            members[count].options.inputs = &options->inputs[i];
            members[count].options.input_count = 0;
            members[count].membership = (struct membership){name_of(session->arena, members, count), count};
            count++;
        }
        members[count - 1].options.input_count++;
    }
    return count;
}

static struct session session_of(const struct session *session, const struct member *member)
{
    return (struct session){session->arena, session->diag, &member->options, session->failure};
}

/* Each was planned as if the external memory were its own. */
static bool fit_together(struct diag *diag, const struct build *first)
{
    const int index = first->chip.roles[ROLE_EXTERNAL];
    const struct memory *memory = &first->chip.memories[index];
    const int64_t needed = project_bytes(first, index);

    if (needed <= memory->size)
        return true;
    diag_error(diag, NOWHERE, "together, the networks need %" PRId64 " bytes of %s; it has %" PRId64, needed,
               memory->name, memory->size);
    diag_hint(diag, "try fewer networks, a smaller --size or --precision, or --set memories.%s.size=BYTES",
              memory->name);
    return false;
}

/* All the networks' code is on the chip together, so their ops are counted before any is planned. */
bool build_network_set(const struct session *session, struct build *first)
{
    struct member *members = ARENA_NEW(session->arena, struct member, session->options->input_count);
    const int count = is_cfg(session->options->inputs[0]) ? split_inputs(session, members) : 1;
    struct build *build = first;
    int all_ops = 0;

    if (count == 1)
        return build_network(session, true, first);
    if (count > MOST_NETWORKS)
        return usage_error(session, "a project holds at most %d networks", MOST_NETWORKS);
    for (int id = 0; id < count; id++) {
        struct member counted = members[id];
        const struct session own = session_of(session, &counted);

        counted.options.plan_path = NULL;
        if (!read_problem(&own, false, first))
            return false;
        all_ops += first->problem.graph->node_count;
        members[id].membership.other_ops = -first->problem.graph->node_count;
    }
    for (int id = 0; id < count; id++, build = build->next) {
        const struct session own = session_of(session, &members[id]);

        members[id].membership.other_ops += all_ops;
        members[id].membership.first = first;
        if (!build_member(&own, true, members[id].membership, build))
            return false;
        if (id + 1 < count) {
            members[id + 1].membership.blob_offset =
                round_up_i64(build->membership.blob_offset + build->plan->blob_bytes, BLOB_ALIGNMENT);
            build->next = ARENA_NEW(session->arena, struct build, 1);
        }
        if (build->membership.blob_offset + build->plan->blob_bytes > INT32_MAX)
            return DIAG_FAIL(session->diag, NOWHERE, "together, the networks' weights are more than 2 GiB");
    }
    return fit_together(session->diag, first);
}
