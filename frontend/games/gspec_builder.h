/* The actions of gspec.y. Names are declared before they are used, so each is resolved and checked as it is read. */
#ifndef FRONTEND_GAMES_GSPEC_BUILDER_H
#define FRONTEND_GAMES_GSPEC_BUILDER_H

#include "frontend/games/gspec.h"
#include "frontend/games/scanning.h"
#include "ir/formula.h"

enum { MOST_NAMES = MOST_LETS, MOST_DEPTH = 100, MOST_PARAMETERS = 2 * MOST_CELLS };

enum symbol_kind { SYMBOL_PLAYER, SYMBOL_INDEX, SYMBOL_CONSTANT, SYMBOL_ARRAY, SYMBOL_LET };

struct symbol {
    const char *name;
    struct location where;
    enum symbol_kind kind;
    enum player player;
    const struct formula_index *index;
    struct numeral constant;
    const struct formula_array *array;
    int let;
};

struct gspec {
    struct game_family family;
    struct formulas formulas;
    struct player_names names[PLAYER_COUNT];
    struct formula_index strategies[PLAYER_COUNT]; /* i and j */
    const char *players[PLAYER_COUNT];             /* their identifiers */
    int player_count;
    const struct formula_array *payoff_inputs[PLAYER_COUNT]; /* where a payoff is `input` */
    const struct formula_array **inputs;                     /* those two among them */
    int input_count;
    struct symbol symbols[MOST_NAMES];
    int symbol_count;
    int64_t cell_steps;
};

/* A number, a list, or a list of equally long lists. */
struct literal {
    struct location where;
    int rank, extents[2];
    double *values;
    const char **spellings;
    int count;
};

struct array_shape {
    int rank;
    struct extent extents[2];
};

struct word {
    const char *text;
    struct location where;
};

struct assignment {
    const struct formula_array *array;
    struct literal literal;
};

struct gspec_builder {
    struct scanning scanning;
    const struct gspec *spec;
    struct gspec *draft; /* the same while the family is being read; NULL in a file of instances */
    struct formula_let *lets;
    struct parameter *parameters;
    int open_sums;
    size_t operation_count;
    struct literal literal; /* the one being read */
    /* The instance being read. A size of 0 is not yet known. */
    struct game_list *list;
    int sizes[PLAYER_COUNT];
    struct assignment assignments[MOST_NAMES + PLAYER_COUNT];
    int assignment_count;
};

/* gspec_family.c */
const struct symbol *gspec_find(struct gspec_builder *builder, struct word name);
bool gspec_find_player(struct gspec_builder *builder, struct word name, enum player *player);
struct symbol *gspec_declare(struct gspec_builder *builder, struct word name, enum symbol_kind kind);
bool gspec_may_declare(struct gspec_builder *builder, struct location where);
/* `title` and `strategies` may be NULL. */
bool gspec_declare_player(struct gspec_builder *builder, struct word name, const char *title, int count,
                          const char *const *strategies);
bool gspec_extent_of_number(struct gspec_builder *builder, struct location where, struct numeral number,
                            struct extent *extent);
bool gspec_extent_of_name(struct gspec_builder *builder, struct word name, struct extent *extent);
/* An input's `contents` are its defaults, and may be NULL. */
bool gspec_declare_array(struct gspec_builder *builder, struct word name, struct array_shape shape, bool is_input,
                         const struct literal *contents);
bool gspec_declare_let(struct gspec_builder *builder, struct word name, const struct formula *formula);
bool gspec_set_payoff(struct gspec_builder *builder, struct word player, const struct formula *formula);
/* A literal matrix, or with NULL one that is given at run time. */
bool gspec_set_payoff_matrix(struct gspec_builder *builder, struct word player, const struct literal *matrix);
bool gspec_finish_family(struct gspec_builder *builder, struct location where);

/* gspec_literal.c */
bool literal_numeral(struct gspec_builder *builder, struct location where, const char *spelling,
                     struct numeral *numeral);
bool literal_add(struct gspec_builder *builder, struct location where, struct numeral numeral);
bool literal_end_row(struct gspec_builder *builder, struct location where);
struct literal literal_finish(struct gspec_builder *builder, struct location where, int rank);
/* Whether it has the rank of `array` and these extents. */
bool literal_check(struct gspec_builder *builder, const struct literal *literal, const struct formula_array *array,
                   const int extents[2]);

/* gspec_formula.c. Each returns NULL if it refuses. */
const struct formula *gspec_number(struct gspec_builder *builder, struct numeral number);
const struct formula *gspec_operation(struct gspec_builder *builder, struct location where, enum formula_op op,
                                      const struct formula *a, const struct formula *b, const struct formula *c);
/* A name with no, one or two subscripts. */
const struct formula *gspec_reference(struct gspec_builder *builder, struct word name, const struct formula *first,
                                      const struct formula *second);
/* `array` at i and j. */
const struct formula *gspec_cell(struct gspec_builder *builder, const struct formula_array *array);
bool gspec_open_sum(struct gspec_builder *builder, struct word index, struct extent extent);
const struct formula *gspec_close_sum(struct gspec_builder *builder, struct location where, const struct formula *term);

/* gspec_instance.c */
bool gspec_assign(struct gspec_builder *builder, struct word name, const struct literal *literal);
bool gspec_assign_payoff(struct gspec_builder *builder, struct word player, const struct literal *literal);
/* `name` may be NULL. */
bool gspec_finish_instance(struct gspec_builder *builder, struct location where, const char *name);

#endif
