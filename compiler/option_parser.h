/* From words to options, and the help, out of one table. */
#ifndef COMPILER_OPTION_PARSER_H
#define COMPILER_OPTION_PARSER_H

#include "compiler/session.h"

struct command {
    const char *name;
    const char *usage;   /* after the name */
    const char *summary; /* one line */
    const char *example;
    bool (*run)(const struct session *session);
};

/* Fills `options`, which is the session's own, from the words after the command's name. */
bool options_parse(const struct session *session, int count, char **words, struct options *options);
/* Sets the option `name` of `options` as --name TEXT would. */
bool options_override(const struct session *session, struct options *options, const char *name, const char *text);
void options_print_help(const struct command *command);

#endif
