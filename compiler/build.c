#include "compiler/build.h"

#include "support/integers.h"

int64_t project_bytes(const struct build *build, int index)
{
    const struct memory *memory = &build->chip.memories[index];
    int64_t height = 0, input = 0, weights = 0;

    for (const struct build *each = build->membership.first ? build->membership.first : build; each;
         each = each->next) {
        height = max_i64(height, plan_height(each->plan, index));
        input = max_i64(input, tensor_bytes(&each->problem.graph->tensors[INPUT_TENSOR]));
        weights = each->membership.blob_offset + each->plan->blob_bytes;
    }
    return memory->size - memory_capacity(memory, build->problem.graph->node_count) + height +
           (index == build->chip.roles[ROLE_EXTERNAL] ? input + weights : 0);
}
