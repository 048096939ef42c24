#include "frontend/buffer_table.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/harness.h"

#include <string.h>

static bool read_table(const char *text, struct buffer_table *table)
{
    return buffer_table_read(test_arena, test_diag, scratch_file("table.csv", text), table);
}

static bool row_is(const struct buffer_table *table, int index, const char *id, int lower, int upper, int size)
{
    const struct buffer_row *row = &table->rows[index];

    return strcmp(row->cells[table->id_column], id) == 0 && row->lower == lower && row->upper == upper &&
           row->size == size;
}

TEST(a_table_reads_the_same_however_it_was_saved)
{
    static const char *const spellings[] = {
        "id,lower,upper,size\na,-1,3,2048\n#b,2,10,0\n",
        "\xEF\xBB\xBFid,lower,upper,size\r\na,-1,3,2048\r\n#b,2,10,0",
        "id,lower,upper,size\ra,-1,3,2048\r#b,2,10,0\r",
        "sep=;\nID;Lower;Upper;Size;;\n;;;\na;-1,0;3,00;2048;;\n#b;2;10;0;;\n",
        "Buffers, by size\n\nsize\tid\tnote\tupper\tlower\n2K\ta\t\t3\t-1\n0\t#b\tx\t010\t+2\n\n",
        "\"id\" , \"lower\", upper ,size\n# first, the input\n \"a\" ,\"-1\", 3.0 , 0x800\n\"#b\",2,10,0\n",
        ",id,lower,upper,size,note\n0,a,-1,3,2048,\"two\nlines, \"\"quoted\"\"\"\n1,#b,2,10,0\n",
    };

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct buffer_table table;

        CHECK(read_table(spellings[i], &table) && table.row_count == 2 && row_is(&table, 0, "a", -1, 3, 2048) &&
                  row_is(&table, 1, "#b", 2, 10, 0),
              "misread: %s", spellings[i]);
        CU_ASSERT_STRING_EQUAL(test_messages(), "");
    }
}

TEST(bad_tables_are_refused_at_their_cell)
{
    static const char *const cases[][2] = {
        {"", "no row names the columns"},
        {"a,0,1,4\n", "no row names the columns"},
        {"id;lower;end;size\n", "table.csv:1:1: error: the header has no column `upper`"},
        {"size,lower,upper,Size\n", "1:18: error: two columns are named `size`"},
        {"lower,upper,size,offset\n", "cannot keep to a given offset"},
        {"lower,upper,size,alignment\n", "round the sizes up"},
        {"lower,upper,size\n0,1\n", "2:1: error: this row has no `size`"},
        {"lower,upper,size\n0,1,1,024\n", "2:7: error: this row has more cells"},
        {"lower,upper,size\n0,1,\"1,024\"\n", "2:5: error: `size` must be a whole number, not `1,024`"},
        {"lower;upper;size\n0;1;4.000\n", "not `4.000`"},
        {"lower,upper,size\n0,1,1.05E+06\n", "all its digits"},
        {"lower,upper,size\n0,1K,4\n", "`upper` must be a whole number"},
        {"lower,upper,size\n0,99999999999999999999,4\n", "`upper` must be a whole number"},
        {"lower,upper,size\n0,1,-4\n", "from 0 to 2^40, not -4"},
        {"lower,upper,size\n0,1,2048G\n", "from 0 to 2^40"},
        {"lower,upper,size,id\r\n0,1,4,\"a\r\nb\"\r\n5,5,4\r\n", "4:3: error: `upper` must be greater than `lower`"},
        {"lower,upper,size,id\n0,1,4,\"a\n1,2,4,b\n", "2:7: error: this quote never closes"},
    };
    struct buffer_table table;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(!read_table(cases[i][0], &table), "accepted: %s", cases[i][0]);
        CHECK_CONTAINS(test_messages(), cases[i][1]);
    }
}

TEST(only_columns_that_hold_something_count_towards_the_limit)
{
    struct text commas = {.arena = test_arena};
    struct buffer_table table;

    for (int i = 0; i < 200; i++)
        text_puts(&commas, ",");
    CU_ASSERT(read_table(arena_printf(test_arena, "lower,upper,size%s\n0,1,4%s", commas.data, commas.data), &table));
    CU_ASSERT(table.column_count == 3 && table.row_count == 1 && table.id_column == -1);
    CU_ASSERT(!read_table(arena_printf(test_arena, "lower,upper,size%snote,,\n", commas.data), &table));
    CHECK_CONTAINS(test_messages(), "at most 64 columns");
}

TEST(a_row_of_totals_is_pointed_out)
{
    struct buffer_table table;

    CU_ASSERT(read_table("id,lower,upper,size\na,0,2,4\nb,1,3,8\nTotal,1,5,12\n", &table));
    CHECK_CONTAINS(test_messages(), "table.csv:4: warning: this row holds the totals");
}
