#include "passes/lower/builder.h"

#include "support/integers.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_taken(const struct builder *b, const char *name)
{
    for (int i = 0; i < b->routine.variable_count; i++)
        if (strcmp(b->names[i], name) == 0)
            return true;
    return false;
}

/* The number after the newest of name, name2, name3, ..., of which a long route has a thousand. */
static int next_ordinal(const struct builder *b, const char *name)
{
    const size_t length = strlen(name);

    for (int i = b->routine.variable_count - 1; i >= 0; i--)
        if (strncmp(b->names[i], name, length) == 0 && isdigit((unsigned char)b->names[i][length]))
            return max_int(2, (int)strtol(b->names[i] + length, NULL, 10) + 1);
    return 2;
}

static const struct variable *add_variable(struct builder *b, const char *name)
{
    struct variable *variable = ARENA_NEW(b->arena, struct variable, 1);

    *variable = (struct variable){name, b->routine.variable_count};
    for (int ordinal = next_ordinal(b, name); is_taken(b, variable->name); ordinal++)
        variable->name = arena_printf(b->arena, "%s%d", name, ordinal);
    *ARENA_APPEND(b->arena, b->names, b->routine.variable_count) = variable->name;
    return variable;
}

term add_parameter(struct builder *b, const char *name, int64_t count)
{
    const struct variable *variable = add_variable(b, name);

    b->routine.parameters[b->routine.parameter_count++] = variable;
    return expr_variable(b->arena, variable, 0, count - 1);
}

void emit(struct builder *b, struct statement statement)
{
    struct block *block = &b->open[b->depth].body;
    struct statement *at = ARENA_APPEND(b->arena, block->statements, block->count);

    for (; statement.kind == STATEMENT_LET && at > block->statements && at[-1].kind != STATEMENT_LET; at--)
        at[0] = at[-1];
    *at = statement;
}

term let(struct builder *b, const char *name, term value)
{
    if (value->kind == EXPR_CONSTANT || value->kind == EXPR_VARIABLE)
        return value;
    const struct variable *variable = add_variable(b, name);
    emit(b, (struct statement){.kind = STATEMENT_LET, .variable = variable, .value = value});
    return expr_variable(b->arena, variable, value->low, value->high);
}

static void begin_block(struct builder *b, struct statement statement)
{
    assert(b->depth + 1 < DEEPEST_NESTING);
    b->open[++b->depth] = statement;
}

void begin_if(struct builder *b, term condition)
{
    begin_block(b, (struct statement){.kind = STATEMENT_IF, .value = condition});
}

term begin_for(struct builder *b, const char *name, term count)
{
    const struct variable *variable = add_variable(b, name);

    begin_block(b, (struct statement){.kind = STATEMENT_FOR, .variable = variable, .value = count});
    return expr_variable(b->arena, variable, 0, count->high > 0 ? count->high - 1 : 0);
}

static struct block without_unused_lets(struct block block)
{
    struct block kept = {block.statements + block.count, 0};

    for (int i = block.count - 1; i >= 0; i--) {
        const struct statement statement = block.statements[i];

        if (statement.kind != STATEMENT_LET || block_reads(&kept, statement.variable)) {
            *--kept.statements = statement;
            kept.count++;
        }
    }
    return kept;
}

void end_block(struct builder *b)
{
    struct statement statement = b->open[b->depth--];

    if (statement.body.count == 0 || statement.value->high <= 0)
        return;
    statement.body = without_unused_lets(statement.body);
    if (expr_is(statement.value, 1))
        for (int i = 0; i < statement.body.count; i++)
            emit(b, statement.body.statements[i]);
    else if (statement.body.count > 0)
        emit(b, statement);
}

static void drop_dimension(struct builder *b, struct copy *copy, int dimension)
{
    if (dimension == 0) {
        copy->count[0] = copy->count[1];
        copy->dst_stride[0] = copy->dst_stride[1];
        copy->src_stride[0] = copy->src_stride[1];
    }
    copy->count[1] = number(b, 1);
    copy->dst_stride[1] = copy->src_stride[1] = number(b, 0);
}

void emit_copy(struct builder *b, struct copy copy)
{
    if (expr_is(copy.bytes, 0) || expr_is(copy.count[0], 0) || expr_is(copy.count[1], 0))
        return;
    if (expr_is(copy.count[1], 1) || (expr_same(times(b, copy.count[0], copy.dst_stride[0]), copy.dst_stride[1]) &&
                                      expr_same(times(b, copy.count[0], copy.src_stride[0]), copy.src_stride[1]))) {
        copy.count[0] = times(b, copy.count[0], copy.count[1]);
        drop_dimension(b, &copy, 1);
    }
    for (int pass = 0; pass < 2; pass++) {
        if (expr_is(copy.count[0], 1) ||
            (expr_same(copy.bytes, copy.dst_stride[0]) && expr_same(copy.bytes, copy.src_stride[0]))) {
            copy.bytes = times(b, copy.count[0], copy.bytes);
            drop_dimension(b, &copy, 0);
        }
    }
    emit(b, (struct statement){.kind = STATEMENT_COPY, .copy = copy});
}

void emit_bytes(struct builder *b, enum statement_kind kind, struct address dst, struct address src, term bytes)
{
    term zero = number(b, 0), one = number(b, 1);

    emit(b, (struct statement){.kind = kind, .copy = {dst, src, bytes, {one, one}, {zero, zero}, {zero, zero}}});
}

void emit_step_call(struct builder *b, const struct routine *callee, term part, term step)
{
    if (callee)
        emit(b, (struct statement){.kind = STATEMENT_CALL, .callee = callee, .arguments = {part, step}});
}

const struct routine *finish_routine(struct builder *b, const char *name)
{
    struct routine *routine = ARENA_NEW(b->arena, struct routine, 1);

    assert(b->depth == 0);
    *routine = b->routine;
    routine->name = name;
    if (b->open->body.count > 0)
        routine->body = without_unused_lets(b->open->body);
    return routine->body.count > 0 ? routine : NULL;
}
