# 1 "kernel.c"
#pragma DATA_SECTION(tile, ".l2")
#pragma DATA_ALIGN(tile, (64))
#pragma HLS array_partition variable = tile cyclic factor=(2 * 4)
#pragma MUST_ITERATE(1, , 2)
#pragma UNROLL(2)
for (int i = 0; f(';', ")"); i++) asm volatile(" NOP 4");
#pragma MUST_ITERATE(1)
while (x) solve<8><<<tasks, kind, queue>>>(x);
