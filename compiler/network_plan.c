/* tilec plan and tilec compile: what was decided, with or without writing the project. */
#include "compiler/delivery.h"
#include "compiler/network_commands.h"
#include "compiler/network_set.h"
#include "compiler/pipeline.h"
#include "compiler/plan_json.h"
#include "compiler/printing.h"
#include "compiler/report/analysis.h"
#include "compiler/report/diff.h"
#include "compiler/report/fields.h"
#include "compiler/report/page.h"
#include "support/text.h"

static void add_op(struct table *table, const json_t *op, bool starts_group)
{
    table_add_row(table);
    table_put(table, "  OP", ALIGN_LEFT, "%c %s", starts_group ? '*' : '|', text_at(op, "name"));
    table_put(table, "DOES", ALIGN_LEFT, "%s", text_at(op, "summary"));
    table_put(table, "ALGORITHM", ALIGN_LEFT, "%s", text_at(op, "algorithm"));
}

/* The group's choices and figures go on the row of its last op, whose output the tile is of. */
static void add_group(struct table *table, const json_t *group, const json_t *facts, bool has_weights)
{
    const json_t *ops = field_at(facts, "ops");

    for (size_t i = 0; i < json_array_size(ops); i++)
        add_op(table, json_array_get(ops, i), i == 0);
    put_tiling(table, group);
    if (!field_at(group, "traffic"))
        return;
    table_put(table, "WEIGHTS", ALIGN_LEFT, "%s", has_weights ? text_at(group, "weights") : "-");
    table_put(table, "OUTPUT", ALIGN_LEFT, "%s", text_at(group, "memory"));
    table_put(table, "OFF-CHIP", ALIGN_RIGHT, "%s", as_size(table->arena, (int64_t)number_at(facts, "off_chip_bytes")));
}

static void print_groups(struct arena *arena, const struct build *build, const json_t *plan)
{
    const struct group *groups = build->plan->groups;
    const double total = number_at(plan, "time.ms");
    json_t *analysis = analyse_plan(arena, build);
    struct table table = {.arena = arena};
    int slowest = 0;

    for (int i = 1; i < build->plan->group_count; i++)
        slowest = groups[i].estimate.cycles > groups[slowest].estimate.cycles ? i : slowest;
    const json_t *worst = json_array_get(analysis, (size_t)slowest);
    const struct node *last = group_last_node(build->problem.graph, &groups[slowest]);
    const bool converts = groups[slowest].node_count == 1 && last->op == OP_CONVERT; /* so it is no layer's work */
    const struct time_scale scale = time_scale_for(number_at(worst, "ms"));

    for (int i = 0; i < build->plan->group_count; i++) {
        const json_t *facts = json_array_get(analysis, (size_t)i);

        add_group(&table, json_array_get(field_at(plan, "groups"), (size_t)i), facts, groups[i].blob_bytes > 0);
        table_put(&table, arena_printf(arena, "EST. %s", scale.unit), ALIGN_RIGHT, "%s",
                  as_scaled_time(arena, scale, number_at(facts, "ms")));
        table_put(&table, "SHARE", ALIGN_RIGHT, "%.1f%%", 100 * number_at(facts, "ms") / total);
        table_put(&table, "BOUND", ALIGN_LEFT, "%s%s", text_at(facts, "bound"), i == slowest ? " <<" : "");
    }
    table_print(&table);
    printf("\n* starts a group. " TILING_LEGEND "\n<< The slowest group is %s. %s\n\n",
           converts ? last->name : text_at(worst, "name"), text_at(worst, "why"));
    json_decref(analysis);
}

static void print_summary(struct arena *arena, const struct build *build, const json_t *plan)
{
    const struct graph *graph = build->problem.graph;
    int64_t macs = 0;

    for (int i = 0; i < graph->node_count; i++)
        macs += node_macs(&graph->nodes[i]);
    printf("%dx%d on %s in %s: %d ops in %d groups, %.4g GMAC, %s of weights\n", build->network->input.cols,
           build->network->input.rows, build->chip.name, element_name(build->type), graph->node_count,
           build->plan->group_count, (double)macs / 1e9, as_size(arena, build->plan->blob_bytes));
    print_quantisation(json_object_get(plan, "quantisation"));
    print_memory(arena, json_object_get(plan, "memory"));
    print_traffic(arena, json_object_get(plan, "traffic"));
    print_time(json_object_get(plan, "time"));
}

static void report(const struct session *session, const struct build *build, bool with_groups)
{
    json_t *plan = plan_json(session->arena, build);

    if (session->options->json) {
        json_object_set_new(plan, "cost", json_integer(build->plan->cost));
        print_json(plan);
        return;
    }
    if (with_groups)
        print_groups(session->arena, build, plan);
    print_summary(session->arena, build, plan);
    json_decref(plan);
}

static bool meets_budgets(const struct session *session, const struct build *build)
{
    json_t *plan = plan_json(session->arena, build);
    const bool met = within_budgets(session, json_object_get(plan, "time"), json_object_get(plan, "memory"));

    json_decref(plan);
    return met && (!build->next || meets_budgets(session, build->next));
}

bool network_plan(const struct session *session)
{
    struct build build;

    if (!build_network(session, false, &build))
        return false;
    if (session->options->report_path && !page_write(session, network_page(session, &build)))
        return false;
    if (session->options->diff_path)
        return print_plan_diff(session, plan_json(session->arena, &build)) && meets_budgets(session, &build);
    report(session, &build, true);
    return meets_budgets(session, &build);
}

bool network_compile(const struct session *session)
{
    const char *folder = session->options->output_folder;
    struct build build;

    if (!build_network_set(session, &build) || !meets_budgets(session, &build) ||
        !write_project(session, &build, folder))
        return false;
    if (build.next && session->options->json)
        print_json(project_plan_json(session->arena, &build));
    for (const struct build *each = &build; each && !(build.next && session->options->json); each = each->next) {
        if (build.next)
            printf("network %d, %s: ", each->membership.id, each->membership.name);
        report(session, each, false);
    }
    print_delivery(session);
    return true;
}
