/* A point is one way to compile the input: the command line with some options and pins changed. Planning is
 * repeatable, so only a summary of each is kept, and the one that is saved or shown is planned again. */
#ifndef COMPILER_EXPLORE_POINT_H
#define COMPILER_EXPLORE_POINT_H

#include "compiler/session.h"

#include <jansson.h>

enum { MOST_POINTS = 10000 };

struct point {
    struct options options;
    json_t *settings;  /* the values that were swept, as text, by key; NULL if none were */
    json_t *pins;      /* a plan file that stands in for --plan; or NULL */
    const char *tried; /* what sets it apart, where `settings` do not say; or NULL */
    bool is_reference; /* the others are compared with it */
    bool is_preferred; /* it is saved and shown unless --point names another */
    /* What was found. */
    json_t *summary; /* NULL if it was refused */
    const char *messages;
    bool on_front;
    json_t *timing; /* from --time; NULL if it was not run, or failed */
};

struct exploration {
    const struct session *session;
    bool is_games;
    struct point *points;
    int count;
};

/* A new last point, with the command line's options. It may move the others. */
struct point *add_point(struct exploration *exploration);
/* Adds --set KEY=VALUE to a point. */
void point_set(struct arena *arena, struct point *point, const char *key, const char *value);

/* Both plan the point in this process, and report why if they cannot. The estimate is then infinite, and the page NULL.
 * An estimate is in milliseconds, and is quick because nothing is lowered. */
double point_estimate(const struct session *session, const struct point *point, bool is_games);
/* What --report shows, which has the complete plan under "plan". */
json_t *point_page(const struct session *session, const struct point *point, bool is_games);
/* What the planner chooses for a solver; NULL if it does not fit. */
json_t *point_choices(const struct session *session, const struct point *point);

/* Plans the points from `first` on, on all cores. */
bool plan_points(struct exploration *exploration, int first);
/* Runs the `count` points with the least estimates, and the reference and the preferred one. */
bool time_points(struct exploration *exploration, int count);

/* The first error among a point's messages, without its place. */
const char *point_error(struct arena *arena, const struct point *point);
/* Infinite for a point that was refused. */
double point_milliseconds(const struct point *point);
/* The indices of the points, from the least estimate up; ties keep their order. */
int *rank_points(const struct exploration *exploration);

#endif
