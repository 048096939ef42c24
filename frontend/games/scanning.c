#include "frontend/games/scanning.h"

#include "support/text.h"

#include <math.h>

struct scanning scanning_start(struct arena *arena, struct diag *diag, const struct source *source)
{
    return (struct scanning){.arena = arena, .diag = diag, .next = {source, 1, 1}, .token = ""};
}

struct location scanning_advance(struct scanning *scanning, const char *token, size_t length)
{
    const struct location start = scanning->next;

    scanning->token = token;
    for (size_t i = 0; i < length; i++) {
        scanning->next.line += token[i] == '\n';
        scanning->next.column = token[i] == '\n' ? 1 : scanning->next.column + 1;
    }
    return start;
}

const char *scanning_unquote(struct scanning *scanning, const char *token, size_t length)
{
    char *text = ARENA_NEW(scanning->arena, char, length), *end = text;

    for (size_t i = 1; i + 1 < length; i++) {
        i += token[i] == '\\' && (token[i + 1] == '"' || token[i + 1] == '\\');
        *end++ = token[i];
    }
    return text;
}

void scanning_unexpected(struct scanning *scanning, struct location where, const char *const *expected, int count)
{
    struct text choices = {.arena = scanning->arena};
    const char *found = *scanning->token ? arena_printf(scanning->arena, "'%.40s'", scanning->token) : "end of file";

    for (int i = 0; i < count; i++)
        text_printf(&choices, "%s%s", i == 0 ? "; expected " : i + 1 == count ? " or " : ", ", expected[i]);
    diag_error(scanning->diag, where, "unexpected %s%s", found, text_string(&choices));
}

bool scanning_count(struct scanning *scanning, struct location where, struct numeral numeral, const char *what,
                    int most, int *count)
{
    if (numeral.value < 1 || numeral.value > most || numeral.value != floor(numeral.value))
        return DIAG_FAIL(scanning->diag, where, "%s must be a whole number from 1 to %d, not %s", what, most,
                         numeral.spelling);
    *count = (int)numeral.value;
    return true;
}

bool scanning_has_room(struct scanning *scanning, struct location where, size_t count, size_t most, const char *what)
{
    return count < most ||
           DIAG_FAIL(scanning->diag, where, "there are more than %zu %s, which is the limit", most, what);
}
